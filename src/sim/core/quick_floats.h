#pragma once

#include <cmath>
#include <type_traits>

#include "sim/core/op.h"

namespace limn::sim {

// Does a tile's float arithmetic with the host's, where that gives RISC-V's bits. Each call returns
// false, and changes nothing, where it might not.
//
// The host rounds to nearest, and its flags are slow to read. So the tile must round to nearest
// too, and the result must raise no flag that the tile could notice: it is finite, and unless the
// kernel never reads the flags, it is not tiny, and `inexact` is raised already.
class QuickFloats {
 public:
  // Which results may be taken from the host.
  struct Limits {
    Limits(const Registers& registers, bool has_flags_read)
        : least_exponent(has_flags_read ? 2 : 0),
          usable(registers.rounding == Rounding::nearest_even &&
                         (!has_flags_read || (registers.flags & inexact_flag) != 0)
                     ? UINT32_MAX
                     : 0) {}

    uint32_t least_exponent;
    uint32_t usable;  // It is all ones or all zeros.
  };

  QuickFloats(uint64_t* values, const Limits& limits) : values_(values), limits_(limits) {}

  template <typename Float, typename Calculate>
  [[gnu::always_inline]] bool binary(uint8_t rd, uint8_t rs1, uint8_t rs2, Calculate calculate) {
    return is_boxed<Float>(values_[rs1] & values_[rs2]) &&
           write(rd, calculate(read<Float>(rs1), read<Float>(rs2)));
  }

  template <typename Float>
  [[gnu::always_inline]] bool multiply_add(uint8_t rd, uint8_t rs1, uint8_t rs2, uint8_t rs3,
                                           uint32_t negations) {
    constexpr uint64_t sign = format<Float>.sign();
    const uint64_t a = values_[rs1] ^ (negations / variant::negated_product * sign);
    const uint64_t c = values_[rs3] ^ (negations % variant::negated_product * sign);
    return is_boxed<Float>(a & values_[rs2] & c) &&
           write(rd, std::fma(from_bits<Float>(a), read<Float>(rs2), from_bits<Float>(c)));
  }

  template <typename Float>
  [[gnu::always_inline]] bool other(const Op& op) {
    using enum Operation;
    if (op.operation == float_from_bits || op.operation == float_to_bits) {
      values_[op.rd] = static_cast<uint32_t>(values_[op.rs1]) |
                       (op.operation == float_from_bits ? single_format.box() : 0);
      return true;
    }
    if (op.operation == float_from_integer) {
      const auto number = static_cast<uint32_t>(values_[op.rs1]);
      return write(op.rd, static_cast<Float>(integer_to_convert(op, number)));
    }
    const uint8_t rs2 = is_float_register(op.rs2) ? op.rs2 : op.rs1;
    const auto a = read<Float>(op.rs1);
    const auto b = read<Float>(rs2);
    return is_boxed<Float>(values_[op.rs1] & values_[rs2]) && !std::isunordered(a, b) &&
           other_on_numbers(op, a, b);
  }

 private:
  template <typename Float>
  using Bits = std::conditional_t<std::is_same_v<Float, float>, uint32_t, uint64_t>;

  template <typename Float>
  static constexpr FloatFormat format =
      std::is_same_v<Float, float> ? single_format : double_format;

  template <typename Float>
  static bool is_boxed(uint64_t held) {
    return held >= format<Float>.box();
  }

  template <typename Float>
  static Float from_bits(uint64_t held) {
    return std::bit_cast<Float>(static_cast<Bits<Float>>(held));
  }

  template <typename Float>
  Float read(uint8_t number) const {
    return from_bits<Float>(values_[number]);
  }

  template <typename Float>
  bool write_exact(uint8_t number, Float value) {
    values_[number] = std::bit_cast<Bits<Float>>(value) | format<Float>.box();
    return true;
  }

  template <typename Float>
  [[gnu::always_inline]] bool write(uint8_t number, Float value) {
    constexpr FloatFormat own = format<Float>;
    constexpr uint32_t non_finite = own.infinity() >> own.fraction_bits;
    const uint32_t exponent = (std::bit_cast<Bits<Float>>(value) >> own.fraction_bits) & non_finite;
    return exponent - limits_.least_exponent <
               ((non_finite - limits_.least_exponent) & limits_.usable) &&
           write_exact(number, value);
  }

  template <typename Float>
  [[gnu::always_inline]] bool other_on_numbers(const Op& op, Float a, Float b) {
    using enum Operation;
    switch (op.operation) {
      case float_divide:
        return write(op.rd, a / b);
      case float_square_root:
        return a >= 0 && write(op.rd, std::sqrt(a));
      case float_extreme:
        return a != b && write_exact(op.rd, (a < b) == (op.variant == variant::smaller) ? a : b);
      case float_inject_sign: {
        const bool flips = op.variant == variant::product_of_signs
                               ? std::signbit(a)
                               : op.variant == variant::opposite_sign;
        return write_exact(op.rd, std::copysign(a, flips ? -b : b));
      }
      case float_compare: {
        const bool holds =
            a == b ? op.variant != variant::less_than : a < b && op.variant != variant::equal;
        values_[op.rd] = holds ? 1 : 0;
        return true;
      }
      case float_to_integer: {
        const Float least = op.variant == variant::signed_integer ? -0x1p30 : 0;
        if (limits_.usable == 0 || a < least || a > 0x1p30) {
          return false;
        }
        values_[op.rd] = static_cast<uint32_t>(static_cast<int32_t>(a));
        return true;
      }
      default:
        return false;
    }
  }

  uint64_t* values_;
  const Limits& limits_;
};

}  // namespace limn::sim
