#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace limn::engine {

// What one lane holds. Integers have no sign, and `i1` takes a byte.
enum class Scalar : uint8_t {
  i1,
  i8,
  i16,
  i32,
  i64,
  pointer,
  f8e4m3,
  f8e4m3fnuz,
  f8e5m2,
  f8e5m2fnuz,
  f16,
  bf16,
  f32,
  f64,
};

size_t size_of(Scalar scalar);

constexpr bool is_integer(Scalar scalar) {
  return scalar <= Scalar::i64;
}

constexpr bool is_float(Scalar scalar) {
  return scalar >= Scalar::f8e4m3;
}

// Returns a lane's bits as a signed number.
int64_t with_sign(Scalar scalar, uint64_t bits);

using Shape = std::vector<uint64_t>;

inline std::vector<size_t> numbers_below(size_t end) {
  std::vector<size_t> numbers;
  while (numbers.size() < end) {
    numbers.push_back(numbers.size());
  }
  return numbers;
}

// Triton's own limit is a sixteenth of this.
constexpr uint64_t max_lanes = uint64_t{1} << 24;

// A scalar has no axes.
struct Type {
  Scalar scalar = Scalar::i32;
  Shape shape;
  Scalar pointee = Scalar::i8;

  // Takes `f32`, `!tt.ptr<f32>` or `tensor<4x8xf32>`. Returns nothing for any other type.
  static std::optional<Type> parse(std::string_view text);

  uint64_t lanes() const;
  Type with(Scalar other) const { return {.scalar = other, .shape = shape}; }
  Type with(Shape other) const {
    return {.scalar = scalar, .shape = std::move(other), .pointee = pointee};
  }
};

}  // namespace limn::engine
