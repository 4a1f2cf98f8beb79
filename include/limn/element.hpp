#pragma once

#include <cstdint>
#include <string>

namespace limn {

/// The numbers are stored in files, and never change.
enum class ElementType : std::uint8_t {
  boolean = 1,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f16,
  bf16,
  f32,
  f64,
  pointer32,
  pointer64,
  f8e4m3,
  f8e5m2,
  f8e4m3fnuz,
  f8e5m2fnuz,
  f8e8m0,
};

/// One value from a kernel, exactly as it was there.
struct Element {
  ElementType type = ElementType::u64;
  std::uint64_t bits = 0;  ///< Those beyond the type's width are 0.

  /// Exact, but for integers beyond 2^53.
  double to_double() const;

  /// A float is the shortest text that reads back as the same value of its type, and an 8-bit
  /// float is that of the `double` that it equals. In hex, every type shows its bits.
  std::string to_string(bool hex = false) const;
};

}  // namespace limn
