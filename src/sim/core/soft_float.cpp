#include "sim/core/soft_float.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace limn::sim {
namespace {

// A product of two doubles has 106 bits. This leaves room below those, and for a carry above.
constexpr int working_bits = 126;

constexpr int least_normal_exponent(FloatFormat format) {
  return 2 - (1 << (format.exponent_bits - 1));
}

}  // namespace

int SoftFloat::Number::width() const {
  const auto high = static_cast<uint64_t>(magnitude >> 64);
  return high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(magnitude));
}

SoftFloat::Number SoftFloat::Number::widened_to(int bits) const {
  const int shift = bits - width();
  return {is_negative, exponent - shift, magnitude << shift};
}

SoftFloat::Number SoftFloat::Number::with_exponent(int higher) const {
  const int shift = std::min(higher - exponent, 127);
  const Wide kept = magnitude >> shift;
  return {is_negative, higher, kept | (kept << shift != magnitude ? 1 : 0)};
}

SoftFloat::Number SoftFloat::unpack(FloatFormat format, uint64_t bits) {
  const int field = std::max(static_cast<int>(format.magnitude(bits) >> format.fraction_bits), 1);
  return {.is_negative = format.is_negative(bits),
          .exponent = field - 1 + least_normal_exponent(format) - format.fraction_bits,
          .magnitude = format.magnitude(bits) - (uint64_t{field - 1U} << format.fraction_bits)};
}

SoftFloat::Number SoftFloat::product(uint64_t a, uint64_t b) const {
  const Number x = unpack(format_, a);
  const Number y = unpack(format_, b);
  return {x.is_negative != y.is_negative, x.exponent + y.exponent, x.magnitude * y.magnitude};
}

SoftFloat::Number SoftFloat::sum(Number a, Number b) const {
  if (a.magnitude != 0 && b.magnitude != 0) {
    a = a.widened_to(working_bits);
    b = b.widened_to(working_bits);
    const int exponent = std::max(a.exponent, b.exponent);
    a = a.with_exponent(exponent);
    b = b.with_exponent(exponent);
  }
  if (a.magnitude < b.magnitude) {
    std::swap(a, b);
  }
  if (a.is_negative == b.is_negative) {
    return {a.is_negative, a.exponent, a.magnitude + b.magnitude};
  }
  const bool is_negative = a.magnitude == b.magnitude ? rounding_ == Rounding::down : a.is_negative;
  return {is_negative, a.exponent, a.magnitude - b.magnitude};
}

// Returns the number as a multiple of 2 to the power of `exponent`.
SoftFloat::Rounded SoftFloat::round_to(const Number& number, int exponent) const {
  if (exponent <= number.exponent) {
    return {.magnitude = number.magnitude << (number.exponent - exponent)};
  }
  // Two further bits tell whether the rest is nothing, less than a half, a half, or more.
  const Wide quarters = exponent == number.exponent + 1
                            ? number.magnitude << 1
                            : number.with_exponent(exponent - 2).magnitude;
  const Wide whole = quarters >> 2;
  const auto rest = static_cast<unsigned>(quarters & 3);
  bool goes_up = false;
  if (rounding_ == Rounding::nearest_even) {
    goes_up = rest > 2 || (rest == 2 && (whole & 1) != 0);
  } else if (rounding_ == Rounding::nearest_away) {
    goes_up = rest >= 2;
  } else {
    goes_up = rest != 0 && rounding_ == (number.is_negative ? Rounding::down : Rounding::up);
  }
  return {.magnitude = whole + (goes_up ? 1 : 0), .is_exact = rest == 0};
}

uint64_t SoftFloat::with_sign(bool is_negative, uint64_t magnitude) const {
  return magnitude | (is_negative ? format_.sign() : 0);
}

// The leading bit of a normal number, and any carry, add to the exponent's field.
uint64_t SoftFloat::pack(const Number& number) {
  if (number.magnitude == 0) {
    return with_sign(number.is_negative, 0);
  }
  const int fraction = format_.fraction_bits;
  const int least = least_normal_exponent(format_);
  const int leading = number.exponent + number.width() - 1;
  const Rounded rounded = round_to(number, std::max(leading, least) - fraction);
  const Wide bits =
      (static_cast<Wide>(std::max(leading - least, 0)) << fraction) + rounded.magnitude;
  if (bits >= format_.infinity()) {
    flags_ |= overflow_flag | inexact_flag;
    const bool is_held_back = rounding_ == Rounding::to_zero ||
                              rounding_ == (number.is_negative ? Rounding::up : Rounding::down);
    return with_sign(number.is_negative, format_.infinity() - (is_held_back ? 1 : 0));
  }
  if (!rounded.is_exact) {
    const bool rounds_to_normal =
        leading == least - 1 && round_to(number, leading - fraction).magnitude >> fraction > 1;
    flags_ |= inexact_flag | (leading < least && !rounds_to_normal ? underflow_flag : 0);
  }
  return with_sign(number.is_negative, static_cast<uint64_t>(bits));
}

uint64_t SoftFloat::nan(bool is_invalid) {
  flags_ |= is_invalid ? invalid_flag : 0;
  return format_.canonical_nan();
}

bool SoftFloat::has_signalling(uint64_t a, uint64_t b) const {
  return format_.is_signalling(a) || format_.is_signalling(b);
}

uint64_t SoftFloat::add(uint64_t a, uint64_t b) {
  if (format_.is_finite(a) && format_.is_finite(b)) {
    return pack(sum(unpack(format_, a), unpack(format_, b)));
  }
  if (format_.is_nan(a) || format_.is_nan(b)) {
    return nan(has_signalling(a, b));
  }
  if ((a ^ b) == format_.sign()) {
    return nan(/*is_invalid=*/true);
  }
  return format_.is_infinite(a) ? a : b;
}

uint64_t SoftFloat::multiply(uint64_t a, uint64_t b) {
  if (format_.is_finite(a) && format_.is_finite(b)) {
    return pack(product(a, b));
  }
  if (format_.is_nan(a) || format_.is_nan(b)) {
    return nan(has_signalling(a, b));
  }
  if (format_.is_zero(a) || format_.is_zero(b)) {
    return nan(/*is_invalid=*/true);
  }
  return with_sign(format_.is_negative(a ^ b), format_.infinity());
}

// A product that is not finite is exact, so it can be worked out alone.
uint64_t SoftFloat::multiply_add(uint64_t a, uint64_t b, uint64_t c) {
  if (!format_.is_finite(a) || !format_.is_finite(b)) {
    return add(multiply(a, b), c);
  }
  return format_.is_finite(c) ? pack(sum(product(a, b), unpack(format_, c))) : add(0, c);
}

uint64_t SoftFloat::divide(uint64_t a, uint64_t b) {
  const bool is_negative = format_.is_negative(a ^ b);
  if (format_.is_nan(a) || format_.is_nan(b)) {
    return nan(has_signalling(a, b));
  }
  if (format_.is_zero(a) || format_.is_infinite(b)) {
    const bool is_invalid = format_.is_zero(b) || format_.is_infinite(a);
    return is_invalid ? nan(is_invalid) : with_sign(is_negative, 0);
  }
  if (format_.is_infinite(a) || format_.is_zero(b)) {
    flags_ |= format_.is_finite(a) ? division_by_zero_flag : 0;
    return with_sign(is_negative, format_.infinity());
  }
  const Number x = unpack(format_, a).widened_to(working_bits);
  const Number y = unpack(format_, b).widened_to(64);
  const Wide quotient = x.magnitude / y.magnitude;
  const bool is_exact = quotient * y.magnitude == x.magnitude;
  return pack({is_negative, x.exponent - y.exponent, quotient | (is_exact ? 0 : 1)});
}

uint64_t SoftFloat::square_root(uint64_t a) {
  if (format_.is_zero(a) || a == format_.infinity()) {
    return a;
  }
  if (format_.is_nan(a) || format_.is_negative(a)) {
    return nan(!format_.is_nan(a) || format_.is_signalling(a));
  }
  Number x = unpack(format_, a).widened_to(working_bits);
  x = x.exponent % 2 != 0 ? x.with_exponent(x.exponent + 1) : x;
  // One of Newton's steps makes the host's estimate right, or 1 too large.
  auto root = static_cast<Wide>(std::sqrt(static_cast<double>(x.magnitude)));
  root = (root + (x.magnitude / root)) / 2;
  root -= root * root > x.magnitude ? 1 : 0;
  return pack({false, x.exponent / 2, root | (root * root == x.magnitude ? 0 : 1)});
}

// Neither is a NaN, and -0 comes before 0.
bool SoftFloat::precedes(uint64_t a, uint64_t b) const {
  if (format_.is_negative(a ^ b)) {
    return format_.is_negative(a);
  }
  return format_.is_negative(a) ? a > b : a < b;
}

uint64_t SoftFloat::extreme(uint64_t a, uint64_t b, bool wants_maximum) {
  const uint64_t neither = nan(has_signalling(a, b));
  if (format_.is_nan(a)) {
    return format_.is_nan(b) ? neither : b;
  }
  return format_.is_nan(b) || precedes(a, b) != wants_maximum ? a : b;
}

bool SoftFloat::is_equal(uint64_t a, uint64_t b) {
  flags_ |= has_signalling(a, b) ? invalid_flag : 0;
  return !format_.is_nan(a) && (a == b || format_.is_zero(a | b));
}

bool SoftFloat::is_less(uint64_t a, uint64_t b, bool or_equal) {
  if (format_.is_nan(a) || format_.is_nan(b)) {
    flags_ |= invalid_flag;
    return false;
  }
  return is_equal(a, b) ? or_equal : precedes(a, b);
}

uint64_t SoftFloat::from_float(FloatFormat source, uint64_t a) {
  if (source.is_nan(a)) {
    return nan(source.is_signalling(a));
  }
  return source.is_finite(a) ? pack(unpack(source, a))
                             : with_sign(source.is_negative(a), format_.infinity());
}

uint64_t SoftFloat::from_integer(int64_t number) {
  return pack({number < 0, 0, static_cast<Wide>(std::abs(number))});
}

int64_t SoftFloat::to_integer(uint64_t a, int64_t least, int64_t most) {
  constexpr int most_bits = 33;
  const Number number = unpack(format_, a);
  if (format_.is_finite(a) && number.exponent + number.width() <= most_bits) {
    const Rounded rounded = round_to(number, 0);
    const int64_t whole = static_cast<int64_t>(rounded.magnitude) * (number.is_negative ? -1 : 1);
    if (whole >= least && whole <= most) {
      flags_ |= rounded.is_exact ? 0 : inexact_flag;
      return whole;
    }
  }
  flags_ |= invalid_flag;
  return number.is_negative && !format_.is_nan(a) ? least : most;
}

// The bits go from minus infinity up to infinity, and the two kinds of NaN follow.
uint32_t SoftFloat::classify(uint64_t a) const {
  if (format_.is_nan(a)) {
    return format_.is_signalling(a) ? 1U << 8 : 1U << 9;
  }
  const bool is_normal = format_.magnitude(a) >> format_.fraction_bits != 0;
  const unsigned from_zero =
      (format_.is_zero(a) ? 0 : 1) + (is_normal ? 1 : 0) + (format_.is_infinite(a) ? 1 : 0);
  return format_.is_negative(a) ? 1U << (3 - from_zero) : 1U << (4 + from_zero);
}

}  // namespace limn::sim
