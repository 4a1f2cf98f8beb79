#include "launch/engine/floats.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace limn::engine {
namespace {

struct FloatFormat {
  // Which bits are no number.
  enum class Specials : uint8_t {
    ieee,
    only_all_ones,       // These are NaN, and there is no infinity.
    only_negative_zero,  // The same.
  };

  int width = 0;
  int fraction_bits = 0;
  int bias = 0;
  Specials specials = Specials::ieee;

  constexpr uint64_t sign() const { return uint64_t{1} << (width - 1); }
  constexpr uint64_t infinity() const { return (sign() - 1) >> fraction_bits << fraction_bits; }
  constexpr uint64_t nan() const {
    return specials == Specials::only_negative_zero ? sign() : sign() - 1;
  }

  constexpr uint64_t largest() const {
    return specials == Specials::ieee ? infinity() - 1 : nan() - 1;
  }
};

constexpr FloatFormat format_of(Scalar scalar) {
  using enum FloatFormat::Specials;
  constexpr auto formats = std::to_array<FloatFormat>({{8, 3, 7, only_all_ones},
                                                       {8, 3, 8, only_negative_zero},
                                                       {8, 2, 15, ieee},
                                                       {8, 2, 16, only_negative_zero},
                                                       {16, 10, 15, ieee},
                                                       {16, 7, 127, ieee},
                                                       {32, 23, 127, ieee}});
  return formats[static_cast<size_t>(scalar) - static_cast<size_t>(Scalar::f8e4m3)];
}

float float_of(uint32_t bits) {
  return std::bit_cast<float>(bits);
}

uint32_t bits_of(float number) {
  return std::bit_cast<uint32_t>(number);
}

// These four have no branches, so that their loops become vector code.
uint32_t widen_half(uint16_t half) {
  constexpr uint32_t rebias = (127 - 15) << 23;
  const uint32_t magnitude = half & 0x7fffU;
  const uint32_t normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 2 * rebias : rebias);
  const uint32_t subnormal =
      bits_of(static_cast<float>(static_cast<int32_t>(magnitude)) * 0x1p-24F);
  return ((half & 0x8000U) << 16) | (magnitude < 0x400 ? subnormal : normal);
}

// Adding a power of two leaves a small number's rounded digits at the end of the sum's bits.
template <Scalar To>
uint32_t narrow_to(uint32_t bits) {
  constexpr FloatFormat format = format_of(To);
  constexpr uint32_t dropped = 23 - format.fraction_bits;
  constexpr uint32_t rebias = (127U - format.bias) << 23;
  constexpr auto most =
      static_cast<uint32_t>(format.width == 8 ? format.largest() : format.infinity());
  const uint32_t magnitude = bits & 0x7fffffffU;
  constexpr uint32_t power = rebias + ((dropped + 1) << 23);
  const uint32_t subnormal = bits_of(float_of(magnitude) + float_of(power)) - power;
  const uint32_t half_a_digit = (1U << (dropped - 1)) - 1 + ((magnitude >> dropped) & 1);
  const uint32_t normal = std::min(most, (magnitude - rebias + half_a_digit) >> dropped);
  const uint32_t rounded = magnitude < rebias + (1U << 23) ? subnormal : normal;
  const bool has_sign = rounded != 0 || format.nan() != format.sign();
  const uint32_t sign = has_sign ? bits >> 31 << (format.width - 1) : 0;
  return magnitude > 0x7f800000 ? static_cast<uint32_t>(format.nan()) : sign | rounded;
}

template <Scalar To, typename Bits>
Loop nearest_loop() {
  return loop_of<Bits, uint32_t>([](uint32_t bits) { return narrow_to<To>(bits); });
}

uint32_t narrow_to_bfloat(uint32_t bits) {
  return (bits & 0x7fffffffU) > 0x7f800000 ? 0x7fff : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
}

// Returns e^small × 2^whole, for |small| ≤ ln(2)/2. The power is applied in two halves, so that the
// result may be subnormal.
float scaled_exp(float small, int32_t whole) {
  float sum = 1.0F / 5040;
  for (const float coefficient : {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
    sum = (sum * small) + coefficient;
  }
  const auto power = [](int32_t exponent) { return float_of((exponent + 127U) << 23); };
  return sum * power(whole / 2) * power(whole - (whole / 2));
}

// Adding this leaves the nearest whole number at the end of the sum's bits.
constexpr float rounder = 0x1.8p23F;

int32_t whole_in(float sum) {
  return static_cast<int32_t>(bits_of(sum) - bits_of(rounder));
}

// Below `least` the result is 0. It is not computed, since an underflow is slow on some processors.
template <typename Function>
float within_range(float number, float least, float most, Function function) {
  const float result = function(number < least ? 0.0F : std::min(number, most));
  return number < least ? 0.0F : result;
}

#ifdef __x86_64__
constexpr size_t halves_at_once = 8;

[[gnu::target("f16c")]] void widen_halves(void* result, const void* const* operands, size_t lanes) {
  const auto* from = static_cast<const uint16_t*>(operands[0]);
  auto* to = static_cast<float*>(result);
  size_t lane = 0;
  for (; lane + halves_at_once <= lanes; lane += halves_at_once) {
    const __m128i halves = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + lane));
    _mm256_storeu_ps(to + lane, _mm256_cvtph_ps(halves));
  }
  std::transform(from + lane, from + lanes, to + lane,
                 [](uint16_t bits) { return float_of(widen_half(bits)); });
}

[[gnu::target("f16c")]] void narrow_to_halves(void* result, const void* const* operands,
                                              size_t lanes) {
  const auto* from = static_cast<const float*>(operands[0]);
  auto* to = static_cast<uint16_t*>(result);
  size_t lane = 0;
  for (; lane + halves_at_once <= lanes; lane += halves_at_once) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + lane),
                     _mm256_cvtps_ph(_mm256_loadu_ps(from + lane), _MM_FROUND_TO_NEAREST_INT));
  }
  std::transform(from + lane, from + lanes, to + lane,
                 [](float number) { return narrow_to<Scalar::f16>(bits_of(number)); });
}
#endif

// Returns null unless the processor converts halves itself.
Loop native_half_loop([[maybe_unused]] bool widens) {
#ifdef __x86_64__
  if (has_wide_vectors()) {
    return widens ? widen_halves : narrow_to_halves;
  }
#endif
  return nullptr;
}

template <Scalar From>
Loop table_loop() {
  return loop_of<float, uint8_t>([](uint8_t bits) {
    static const auto table = [] {
      std::array<float, 256> numbers{};
      for (size_t index = 0; index < numbers.size(); ++index) {
        numbers[index] = static_cast<float>(decode_float(From, index));
      }
      return numbers;
    }();
    return table[bits];
  });
}

template <typename From, typename To, Scalar Kind, Rounding Mode>
void encode_lanes(void* result, const void* const* operands, size_t lanes) {
  const auto* numbers = static_cast<const From*>(operands[0]);
  std::transform(numbers, numbers + lanes, static_cast<To*>(result),
                 [](From number) { return static_cast<To>(encode_float(Kind, number, Mode)); });
}

template <typename From, Rounding Mode>
Loop encoding_loop(Scalar to) {
  using enum Scalar;
  constexpr std::array<Loop, 7> loops = {
      encode_lanes<From, uint8_t, f8e4m3, Mode>, encode_lanes<From, uint8_t, f8e4m3fnuz, Mode>,
      encode_lanes<From, uint8_t, f8e5m2, Mode>, encode_lanes<From, uint8_t, f8e5m2fnuz, Mode>,
      encode_lanes<From, uint16_t, f16, Mode>,   encode_lanes<From, uint16_t, bf16, Mode>,
      encode_lanes<From, uint32_t, f32, Mode>};
  return loops[static_cast<size_t>(to) - static_cast<size_t>(f8e4m3)];
}

template <typename Bits, Bits Infinity>
Loop above_infinity_loop() {
  return loop_of<uint8_t, Bits>(
      [](Bits bits) { return (bits & (std::numeric_limits<Bits>::max() >> 1)) > Infinity; });
}

}  // namespace

double decode_float(Scalar scalar, uint64_t bits) {
  if (scalar == Scalar::f64 || scalar == Scalar::f32) {
    return scalar == Scalar::f64 ? std::bit_cast<double>(bits) : float_of(bits);
  }
  const FloatFormat format = format_of(scalar);
  const uint64_t magnitude = bits & (format.sign() - 1);
  const double sign = (bits & format.sign()) != 0 ? -1 : 1;
  if (magnitude > format.largest() || bits == format.nan()) {
    const bool is_infinite =
        format.specials == FloatFormat::Specials::ieee && magnitude == format.infinity();
    return is_infinite ? sign * INFINITY : NAN;
  }
  const uint64_t one = uint64_t{1} << format.fraction_bits;
  const int exponent = static_cast<int>(magnitude / one);
  const uint64_t digits = (magnitude % one) + (exponent != 0 ? one : 0);
  return sign * std::ldexp(digits, std::max(exponent, 1) - format.bias - format.fraction_bits);
}

uint64_t encode_float(Scalar scalar, double number, Rounding rounding) {
  if (scalar == Scalar::f64) {
    return std::bit_cast<uint64_t>(number);
  }
  const FloatFormat format = format_of(scalar);
  if (std::isnan(number)) {
    return format.nan();
  }
  const bool is_nearest = rounding == Rounding::nearest_even;
  const bool has_infinity = format.specials == FloatFormat::Specials::ieee;
  const bool saturates = !has_infinity || (is_nearest ? format.width == 8 : std::isfinite(number));
  uint64_t magnitude = saturates ? format.largest() : format.infinity();
  if (std::isfinite(number)) {
    const int least_exponent = 1 - format.bias;
    const int exponent = std::max(std::ilogb(number), least_exponent);
    const double digits = std::ldexp(std::abs(number), format.fraction_bits - exponent);
    // The leading 1 of a normal number, and any carry from rounding, add to the exponent's field.
    magnitude = std::min(
        magnitude, (static_cast<uint64_t>(exponent - least_exponent) << format.fraction_bits) +
                       static_cast<uint64_t>(is_nearest ? std::nearbyint(digits) : digits));
  }
  const bool has_sign = std::signbit(number) && (magnitude != 0 || format.nan() != format.sign());
  return magnitude | (has_sign ? format.sign() : 0);
}

Loop widening_loop(Scalar from) {
  switch (from) {
    case Scalar::f8e4m3:
      return table_loop<Scalar::f8e4m3>();
    case Scalar::f8e4m3fnuz:
      return table_loop<Scalar::f8e4m3fnuz>();
    case Scalar::f8e5m2:
      return table_loop<Scalar::f8e5m2>();
    case Scalar::f8e5m2fnuz:
      return table_loop<Scalar::f8e5m2fnuz>();
    case Scalar::f16:
      if (const Loop loop = native_half_loop(/*widens=*/true)) {
        return loop;
      }
      return loop_of<uint32_t, uint16_t>([](uint16_t bits) { return widen_half(bits); });
    default:
      return loop_of<uint32_t, uint16_t>([](uint32_t bits) { return bits << 16; });
  }
}

Loop narrowing_loop(Scalar from, Scalar to, Rounding rounding) {
  using enum Rounding;
  if (rounding == toward_zero) {
    return from == Scalar::f64 ? encoding_loop<double, toward_zero>(to)
                               : encoding_loop<float, toward_zero>(to);
  }
  if (from == Scalar::f64) {
    return to == Scalar::f32 ? loop_of<float, double>([](double number) { return number; })
                             : encoding_loop<double, nearest_even>(to);
  }
  switch (to) {
    case Scalar::f8e4m3:
      return nearest_loop<Scalar::f8e4m3, uint8_t>();
    case Scalar::f8e4m3fnuz:
      return nearest_loop<Scalar::f8e4m3fnuz, uint8_t>();
    case Scalar::f8e5m2:
      return nearest_loop<Scalar::f8e5m2, uint8_t>();
    case Scalar::f8e5m2fnuz:
      return nearest_loop<Scalar::f8e5m2fnuz, uint8_t>();
    case Scalar::f16:
      if (const Loop loop = native_half_loop(/*widens=*/false)) {
        return loop;
      }
      return nearest_loop<Scalar::f16, uint16_t>();
    default:
      return loop_of<uint16_t, uint32_t>([](uint32_t bits) { return narrow_to_bfloat(bits); });
  }
}

Loop nan_loop(Scalar scalar) {
  switch (scalar) {
    case Scalar::f8e4m3:
      return above_infinity_loop<uint8_t, 0x7e>();
    case Scalar::f8e5m2:
      return above_infinity_loop<uint8_t, 0x7c>();
    case Scalar::f16:
      return above_infinity_loop<uint16_t, 0x7c00>();
    case Scalar::bf16:
      return above_infinity_loop<uint16_t, 0x7f80>();
    case Scalar::f32:
      return above_infinity_loop<uint32_t, 0x7f800000>();
    case Scalar::f64:
      return above_infinity_loop<uint64_t, 0x7ff0000000000000>();
    default:
      return loop_of<uint8_t, uint8_t>([](uint8_t bits) { return bits == 0x80; });
  }
}

// ln(2) is split in two, so that a multiple of the first part is exact.
Loop exp_loop() {
  return loop_of<float, float>([](float any) {
    return within_range(any, -104.0F, 89.0F, [](float number) {
      const float sum = rounder + (number * std::numbers::log2e_v<float>);
      const float whole = sum - rounder;
      return scaled_exp(number - (whole * (355.0F / 512)) + (whole * 2.12194440e-4F),
                        whole_in(sum));
    });
  });
}

Loop exp2_loop() {
  return loop_of<float, float>([](float any) {
    return within_range(any, -151.0F, 129.0F, [](float number) {
      const float sum = number + rounder;
      return scaled_exp((number - (sum - rounder)) * std::numbers::ln2_v<float>, whole_in(sum));
    });
  });
}

}  // namespace limn::engine
