#include "launch/ttir/type.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/host/array_text.h"

namespace limn::engine {
namespace {

constexpr size_t max_rank = 32;

struct ScalarFacts {
  std::string_view name;
  uint8_t size = 0;
};

// They are in the order of `Scalar`.
constexpr auto scalar_facts = std::to_array<ScalarFacts>({{"i1", 1},
                                                          {"i8", 1},
                                                          {"i16", 2},
                                                          {"i32", 4},
                                                          {"i64", 8},
                                                          {"!tt.ptr", 8},
                                                          {"f8E4M3FN", 1},
                                                          {"f8E4M3FNUZ", 1},
                                                          {"f8E5M2", 1},
                                                          {"f8E5M2FNUZ", 1},
                                                          {"f16", 2},
                                                          {"bf16", 2},
                                                          {"f32", 4},
                                                          {"f64", 8}});

// What follows a comma is an address space or a layout, and changes no value.
std::optional<Scalar> parse_scalar(std::string_view text) {
  const std::string_view name = text.substr(0, text.find_first_of("<>,"));
  const auto* found = std::ranges::find(scalar_facts, name, &ScalarFacts::name);
  if (found == scalar_facts.end()) {
    return name == "index" ? std::optional(Scalar::i64) : std::nullopt;
  }
  return static_cast<Scalar>(found - scalar_facts.begin());
}

}  // namespace

size_t size_of(Scalar scalar) {
  return scalar_facts[static_cast<size_t>(scalar)].size;
}

int64_t with_sign(Scalar scalar, uint64_t bits) {
  const size_t unused = 64 - (8 * size_of(scalar));
  return static_cast<int64_t>(bits << unused) >> unused;
}

std::optional<Type> Type::parse(std::string_view text) {
  Type type;
  if (text.starts_with("tensor<")) {
    text.remove_prefix(text.find('<') + 1);
    uint64_t length = 0;
    while (const size_t digits =
               std::from_chars(text.begin(), text.end(), length).ptr - text.data()) {
      type.shape.push_back(length);
      text.remove_prefix(std::min(digits + 1, text.size()));
    }
  }
  const std::optional<Scalar> scalar = parse_scalar(text);
  const std::optional<Scalar> pointee =
      scalar == Scalar::pointer ? parse_scalar(text.substr(text.find('<') + 1)) : Scalar::i8;
  if (!scalar || !pointee || type.shape.size() > max_rank || type.lanes() == 0 ||
      type.lanes() > max_lanes) {
    return std::nullopt;
  }
  type.scalar = *scalar;
  type.pointee = *pointee;
  return type;
}

uint64_t Type::lanes() const {
  return element_count(shape);
}

}  // namespace limn::engine
