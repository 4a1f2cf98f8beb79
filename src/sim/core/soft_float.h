#pragma once

#include <bit>
#include <cstdint>

// IEEE 754's arithmetic on the bits of floats, as RISC-V has it: every NaN that is made is the
// canonical one, and a result is tiny if it is so after rounding.
namespace limn::sim {

struct FloatFormat {
  uint8_t exponent_bits = 0;
  uint8_t fraction_bits = 0;

  constexpr unsigned size() const { return (1U + exponent_bits + fraction_bits) / 8; }
  constexpr uint64_t sign() const { return uint64_t{1} << (exponent_bits + fraction_bits); }
  constexpr uint64_t infinity() const { return sign() - (uint64_t{1} << fraction_bits); }
  constexpr uint64_t quiet_bit() const { return uint64_t{1} << (fraction_bits - 1); }
  constexpr uint64_t canonical_nan() const { return infinity() | quiet_bit(); }

  constexpr uint64_t magnitude(uint64_t bits) const { return bits & (sign() - 1); }
  constexpr bool is_negative(uint64_t bits) const { return (bits & sign()) != 0; }
  constexpr bool is_zero(uint64_t bits) const { return magnitude(bits) == 0; }
  constexpr bool is_finite(uint64_t bits) const { return magnitude(bits) < infinity(); }
  constexpr bool is_infinite(uint64_t bits) const { return magnitude(bits) == infinity(); }
  constexpr bool is_nan(uint64_t bits) const { return magnitude(bits) > infinity(); }
  constexpr bool is_signalling(uint64_t bits) const {
    return is_nan(bits) && (bits & quiet_bit()) == 0;
  }

  // A register holds a narrow float below bits that are all ones, and anything else counts as a
  // NaN.
  constexpr uint64_t box() const { return ~(sign() | (sign() - 1)); }
  constexpr uint64_t unboxed(uint64_t held) const {
    return held >= box() ? held & ~box() : canonical_nan();
  }

  bool operator==(const FloatFormat&) const = default;
};

constexpr FloatFormat half_format = {.exponent_bits = 5, .fraction_bits = 10};
constexpr FloatFormat single_format = {.exponent_bits = 8, .fraction_bits = 23};
constexpr FloatFormat double_format = {.exponent_bits = 11, .fraction_bits = 52};

// These have the numbers of `frm` and of an instruction's field.
enum class Rounding : uint8_t {
  nearest_even = 0,
  to_zero = 1,
  down = 2,
  up = 3,
  nearest_away = 4,
  dynamic = 7
};

// These are the bits of `fflags`.
enum FloatFlag : uint8_t {
  inexact_flag = 1 << 0,
  underflow_flag = 1 << 1,
  overflow_flag = 1 << 2,
  division_by_zero_flag = 1 << 3,
  invalid_flag = 1 << 4,
};

// Works in one format and one rounding mode, and adds to the flags that it is given.
class SoftFloat {
 public:
  SoftFloat(FloatFormat format, Rounding rounding, uint8_t& flags)
      : format_(format), rounding_(rounding), flags_(flags) {}

  uint64_t add(uint64_t a, uint64_t b);
  uint64_t multiply(uint64_t a, uint64_t b);
  uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c);
  uint64_t divide(uint64_t a, uint64_t b);
  uint64_t square_root(uint64_t a);

  // A NaN loses to a number, and -0 is less than 0.
  uint64_t extreme(uint64_t a, uint64_t b, bool wants_maximum);

  bool is_equal(uint64_t a, uint64_t b);
  bool is_less(uint64_t a, uint64_t b, bool or_equal);

  uint64_t from_float(FloatFormat source, uint64_t a);
  uint64_t from_integer(int64_t number);

  // What does not fit gives the nearest bound, and a NaN gives `most`.
  int64_t to_integer(uint64_t a, int64_t least, int64_t most);

  // Returns the bit of `fclass`.
  uint32_t classify(uint64_t a) const;

 private:
  __extension__ using Wide = unsigned __int128;

  // Its value is `magnitude` times 2 to the power of `exponent`. Where bits were dropped, the
  // lowest bit is set, and lies well below those that are rounded to.
  struct Number {
    bool is_negative = false;
    int exponent = 0;
    Wide magnitude = 0;

    int width() const;
    Number widened_to(int bits) const;
    Number with_exponent(int higher) const;
  };

  struct Rounded {
    Wide magnitude = 0;
    bool is_exact = true;
  };

  static Number unpack(FloatFormat format, uint64_t bits);
  Number product(uint64_t a, uint64_t b) const;
  Number sum(Number a, Number b) const;
  Rounded round_to(const Number& number, int exponent) const;
  uint64_t pack(const Number& number);
  uint64_t with_sign(bool is_negative, uint64_t magnitude) const;
  uint64_t nan(bool is_invalid);
  bool has_signalling(uint64_t a, uint64_t b) const;
  bool precedes(uint64_t a, uint64_t b) const;

  FloatFormat format_;
  Rounding rounding_;
  uint8_t& flags_;
};

}  // namespace limn::sim
