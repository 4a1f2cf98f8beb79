#include "launch/engine/libdevice.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "launch/engine/floats.h"

namespace limn::engine {
namespace {

using Exact = LibraryFunction::Exact;
using Operands = LibraryFunction::Operands;
using Formula = LibraryFunction::Formula;
using FunctionTable = std::map<std::string_view, Formula>;

// Returns where a falling function has the value, between two ends.
double solve(double (*function)(double), double value, double low, double high) {
  while (std::nextafter(low, high) < high) {
    const double middle = std::midpoint(low, high);
    (function(middle) > value ? low : high) = middle;
  }
  return low;
}

double inverse_erfc(double value) {
  if (std::isnan(value) || value <= 0 || value >= 2) {
    return value == 0 || value == 2 ? (1 - value) * INFINITY : NAN;
  }
  return value == 1 ? 0 : solve([](double x) { return std::erfc(x); }, value, -30, 30);
}

double inverse_erf(double value) {
  if (!(std::abs(value) < 0.5) || value == 0) {
    return std::copysign(inverse_erfc(1 - std::abs(value)), value);
  }
  return solve([](double x) { return -std::erf(x); }, -value, -1, 1);
}

// Beyond 100, the first terms of the asymptotic series are exact to the last bit.
Exact scaled_erfc(Exact x) {
  if (x < 100) {
    return std::exp(x * x) * std::erfc(x);
  }
  const Exact term = 1 / (2 * x * x);
  return std::numbers::inv_sqrtpi_v<Exact> / x *
         (1 - (term * (1 - (3 * term * (1 - (5 * term * (1 - (7 * term))))))));
}

double bessel_i(int order, double x) {
  constexpr double first_overflow = 714;
  const double size =
      std::abs(x) < first_overflow ? std::cyl_bessel_i(order, std::abs(x)) : std::abs(x) * INFINITY;
  return order == 1 ? std::copysign(size, x) : size;
}

Exact sine_of_turns(Exact half_turns) {
  const Exact rest = std::remainder(half_turns, 2.0L);
  return rest == std::trunc(rest) ? 0 : std::sin(rest * std::numbers::pi_v<Exact>);
}

// The next float of any width has the next bits.
Exact next_after(const Operands& x) {
  if (!std::islessgreater(x[0], x[1])) {
    return std::isnan(x[0]) ? x[0] : x[1];
  }
  if (x[0] == 0) {
    return std::copysign(decode_float(x.scalar, 1), x[1]);
  }
  return decode_float(x.scalar, (x[0] < x[1]) == (x[0] > 0) ? x.bits[0] + 1 : x.bits[0] - 1);
}

Exact norm(const Operands& x) {
  return std::hypot(std::hypot(x.exact[0], x.exact[1]), std::hypot(x.exact[2], x.exact[3]));
}

uint64_t reversed_bits(uint64_t bits, int width) {
  uint64_t reversed = 0;
  for (int index = 0; index < width; ++index) {
    reversed = (reversed << 1) | ((bits >> index) & 1);
  }
  return reversed;
}

uint32_t permuted_bytes(const Operands& x) {
  const uint64_t bytes = (x.bits[1] << 32) | x.bits[0];
  uint32_t result = 0;
  for (int index = 0; index < 4; ++index) {
    result |= ((bytes >> (8 * ((x.bits[2] >> (4 * index)) & 7))) & 0xff) << (8 * index);
  }
  return result;
}

template <double (*Function)(double)>
Exact unary(const Operands& x) {
  return Function(x[0]);
}

template <double (*Function)(double, double)>
Exact binary(const Operands& x) {
  return Function(x[0], x[1]);
}

FunctionTable float_functions() {
  using X = const Operands&;
  return {
      {"acos", unary<::acos>},
      {"acosh", unary<::acosh>},
      {"asin", unary<::asin>},
      {"asinh", unary<::asinh>},
      {"atan", unary<::atan>},
      {"atanh", unary<::atanh>},
      {"cbrt", unary<::cbrt>},
      {"ceil", unary<::ceil>},
      {"cos", unary<::cos>},
      {"cosh", unary<::cosh>},
      {"erf", unary<::erf>},
      {"erfc", unary<::erfc>},
      {"exp", unary<::exp>},
      {"exp10", unary<::exp10>},
      {"exp2", unary<::exp2>},
      {"expm1", unary<::expm1>},
      {"fabs", unary<::fabs>},
      {"floor", unary<::floor>},
      {"j0", unary<::j0>},
      {"j1", unary<::j1>},
      {"y0", unary<::y0>},
      {"y1", unary<::y1>},
      {"log", unary<::log>},
      {"log10", unary<::log10>},
      {"log1p", unary<::log1p>},
      {"log2", unary<::log2>},
      {"logb", unary<::logb>},
      {"nearbyint", unary<::rint>},
      {"rint", unary<::rint>},
      {"llrint", unary<::rint>},
      {"round", unary<::round>},
      {"llround", unary<::round>},
      {"sin", unary<::sin>},
      {"sinh", unary<::sinh>},
      {"sqrt", unary<::sqrt>},
      {"tan", unary<::tan>},
      {"tanh", unary<::tanh>},
      {"tgamma", unary<::tgamma>},
      {"trunc", unary<::trunc>},
      {"erfinv", unary<inverse_erf>},
      {"erfcinv", unary<inverse_erfc>},
      {"atan2", binary<::atan2>},
      {"copysign", binary<::copysign>},
      {"fdim", binary<::fdim>},
      {"fmod", binary<::fmod>},
      {"hypot", binary<::hypot>},
      {"pow", binary<::pow>},
      {"powi", binary<::pow>},
      {"remainder", binary<::remainder>},
      {"add", [](X x) -> Exact { return x[0] + x[1]; }},
      {"sub", [](X x) -> Exact { return x[0] - x[1]; }},
      {"mul", [](X x) -> Exact { return x[0] * x[1]; }},
      {"div", [](X x) -> Exact { return x[0] / x[1]; }},
      {"fdivide", [](X x) -> Exact { return x[0] / x[1]; }},
      {"rcp", [](X x) -> Exact { return 1 / x[0]; }},
      {"recip", [](X x) -> Exact { return 1 / x[0]; }},
      {"relu", [](X x) -> Exact { return x[0] < 0 ? 0 : x[0]; }},
      {"rcp64h", [](X x) -> Exact { return 1 / x[0]; }},
      {"fma",
       [](X x) -> Exact {
         return x.width() == 64 ? std::fma(x[0], x[1], x[2])
                                : std::fmaf(static_cast<float>(x[0]), static_cast<float>(x[1]),
                                            static_cast<float>(x[2]));
       }},
      {"nextafter", next_after},
      {"rsqrt", [](X x) { return 1 / std::sqrt(x.exact[0]); }},
      {"rcbrt", [](X x) { return 1 / std::cbrt(x.exact[0]); }},
      {"norm3d", norm},
      {"norm4d", norm},
      {"rhypot", [](X x) { return 1 / norm(x); }},
      {"rnorm3d", [](X x) { return 1 / norm(x); }},
      {"rnorm4d", [](X x) { return 1 / norm(x); }},
      {"sinpi", [](X x) { return sine_of_turns(x.exact[0]); }},
      {"cospi", [](X x) { return sine_of_turns(std::remainder(x.exact[0], 2.0L) + 0.5L); }},
      {"erfcx", [](X x) { return scaled_erfc(x.exact[0]); }},
      {"normcdf", [](X x) { return std::erfc(-x.exact[0] / std::numbers::sqrt2_v<Exact>) / 2; }},
      {"normcdfinv", [](X x) -> Exact { return -std::numbers::sqrt2 * inverse_erfc(2 * x[0]); }},
      {"lgamma",
       [](X x) -> Exact {
         int sign = 0;
         return ::lgamma_r(x[0], &sign);
       }},
      {"cyl_bessel_i0", [](X x) -> Exact { return bessel_i(0, x[0]); }},
      {"cyl_bessel_i1", [](X x) -> Exact { return bessel_i(1, x[0]); }},
      {"jn", [](X x) -> Exact { return ::jn(x.whole(0), x[1]); }},
      {"yn", [](X x) -> Exact { return ::yn(x.whole(0), x[1]); }},
      {"ldexp", [](X x) { return std::ldexp(x.exact[0], x.whole(1)); }},
      {"scalbn", [](X x) { return std::ldexp(x.exact[0], x.whole(1)); }},
      {"ilogb", [](X x) -> Exact { return std::ilogb(x[0]); }},
      {"saturate", [](X x) -> Exact { return std::fmin(std::fmax(x[0], 0), 1); }},
      {"isnan", [](X x) -> Exact { return std::isnan(x[0]) ? 1 : 0; }},
      {"isinf", [](X x) -> Exact { return std::isinf(x[0]) ? 1 : 0; }},
      {"finite", [](X x) -> Exact { return std::isfinite(x[0]) ? 1 : 0; }},
      {"isfinite", [](X x) -> Exact { return std::isfinite(x[0]) ? 1 : 0; }},
      {"signbit", [](X x) -> Exact { return std::signbit(x[0]) ? 1 : 0; }},
  };
}

FunctionTable integer_functions() {
  using X = const Operands&;
  static constexpr auto low_24 = [](uint64_t bits) {
    return static_cast<int64_t>(bits << 40) >> 40;
  };
  return {
      {"abs", [](X x) { return std::abs(x.exact[0]); }},
      {"llabs", [](X x) { return std::abs(x.exact[0]); }},
      {"clz", [](X x) -> Exact { return x.width() - static_cast<int>(std::bit_width(x.bits[0])); }},
      {"ffs", [](X x) -> Exact { return x.bits[0] == 0 ? 0 : std::countr_zero(x.bits[0]) + 1; }},
      {"popc", [](X x) -> Exact { return std::popcount(x.bits[0]); }},
      {"brev", [](X x) -> Exact { return reversed_bits(x.bits[0], x.width()); }},
      {"byte_perm", [](X x) -> Exact { return permuted_bytes(x); }},
      {"mulhi", [](X x) -> Exact { return (int64_t{x.whole(0)} * x.whole(1)) >> 32; }},
      {"umulhi", [](X x) -> Exact { return (x.bits[0] * x.bits[1]) >> 32; }},
      {"mul64hi",
       [](X x) -> Exact {
         return static_cast<int64_t>(
             (__int128_t{static_cast<int64_t>(x.bits[0])} * static_cast<int64_t>(x.bits[1])) >> 64);
       }},
      {"umul64hi",
       [](X x) -> Exact {
         return static_cast<uint64_t>((__uint128_t{x.bits[0]} * x.bits[1]) >> 64);
       }},
      {"mul24", [](X x) -> Exact { return low_24(x.bits[0]) * low_24(x.bits[1]); }},
      {"umul24", [](X x) -> Exact { return (x.bits[0] & 0xffffff) * (x.bits[1] & 0xffffff); }},
      {"hadd", [](X x) { return std::floor((x.exact[0] + x.exact[1]) / 2); }},
      {"rhadd", [](X x) { return std::ceil((x.exact[0] + x.exact[1]) / 2); }},
      {"uhadd", [](X x) -> Exact { return (x.bits[0] + x.bits[1]) >> 1; }},
      {"urhadd", [](X x) -> Exact { return (x.bits[0] + x.bits[1] + 1) >> 1; }},
      {"sad", [](X x) -> Exact { return std::abs(x.exact[0] - x.exact[1]) + x.bits[2]; }},
      {"usad",
       [](X x) -> Exact {
         return std::max(x.bits[0], x.bits[1]) - std::min(x.bits[0], x.bits[1]) + x.bits[2];
       }},
      {"double2hiint", [](X x) -> Exact { return x.bits[0] >> 32; }},
      {"double2loint", [](X x) -> Exact { return x.bits[0] & UINT32_MAX; }},
      {"hiloint2double",
       [](X x) -> Exact { return std::bit_cast<double>((x.bits[0] << 32) | x.bits[1]); }},
  };
}

template <typename Integer>
Exact to_nearest_in(const Operands& x) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(x[0]) ? 0
                          : std::clamp<Exact>(std::rint(x.exact[0]), Limits::min(), Limits::max());
}

// A conversion is named as `float2int` is.
Formula find_conversion(std::string_view name) {
  const FunctionTable by_target = {{"2int", to_nearest_in<int32_t>},
                                   {"2uint", to_nearest_in<uint32_t>},
                                   {"2ll", to_nearest_in<int64_t>},
                                   {"2ull", to_nearest_in<uint64_t>}};
  const std::string_view target = name.substr(std::min(name.find('2'), name.size()));
  if (target != "2float" && target != "2double") {
    return by_target.contains(target) ? by_target.at(target) : nullptr;
  }
  if (name.starts_with('u')) {
    return [](const Operands& x) -> Exact { return x.bits[0]; };
  }
  return [](const Operands& x) { return x.exact[0]; };
}

// A name may have a letter for its operands' type at either end, as in `fadd`, `sinf` and `clzll`.
Formula find_formula(std::string_view name) {
  static const FunctionTable floats = float_functions();
  static const FunctionTable integers = integer_functions();
  std::vector<std::string_view> stems = {name};
  for (const std::string_view suffix : {"f", "d", "ll"}) {
    stems.push_back(name.ends_with(suffix) ? name.substr(0, name.size() - suffix.size()) : name);
  }
  stems.push_back(name.starts_with('f') || name.starts_with('d') ? name.substr(1) : name);
  for (const std::string_view stem : stems) {
    for (const FunctionTable* table : {&floats, &integers}) {
      if (const auto found = table->find(stem); found != table->end()) {
        return found->second;
      }
    }
  }
  return find_conversion(name);
}

// It is not inlined, so that the rounding happens while the direction is set.
[[gnu::noinline]] uint64_t encode_result(Scalar scalar, Exact result) {
  if (scalar == Scalar::f32) {
    return std::bit_cast<uint32_t>(static_cast<float>(result));
  }
  if (is_float(scalar)) {
    return encode_float(scalar, static_cast<double>(result));
  }
  const Exact whole = std::isnan(result) ? 0 : std::clamp<Exact>(result, INT64_MIN, UINT64_MAX);
  return whole < 0 ? static_cast<uint64_t>(static_cast<int64_t>(whole))
                   : static_cast<uint64_t>(whole);
}

}  // namespace

std::optional<LibraryFunction> LibraryFunction::find(std::string_view name) {
  for (const std::string_view prefix : {"__nv_", "__hmf_", "fast_"}) {
    name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
  }
  for (const std::string_view type : {"_fp16", "_bf16", "_fp32", "Dh", "Db"}) {
    name.remove_suffix(name.ends_with(type) ? type.size() : 0);
  }
  LibraryFunction function;
  for (const auto& [suffix, direction] : {std::pair("_rn", FE_TONEAREST),
                                          {"_rz", FE_TOWARDZERO},
                                          {"_rd", FE_DOWNWARD},
                                          {"_ru", FE_UPWARD}}) {
    if (name.ends_with(suffix)) {
      name.remove_suffix(3);
      function.direction_ = direction;
    }
  }
  function.formula_ = find_formula(name);
  return function.formula_ != nullptr || name.contains("_as_") ? std::optional(function)
                                                               : std::nullopt;
}

uint64_t LibraryFunction::operator()(std::span<const Scalar> scalars, const Bits& bits,
                                     Scalar result) const {
  if (formula_ == nullptr) {
    return bits[0];
  }
  Operands x{.bits = bits, .scalar = scalars[0]};
  for (size_t index = 0; index < scalars.size(); ++index) {
    x.exact[index] = is_float(scalars[index])
                         ? static_cast<Exact>(decode_float(scalars[index], bits[index]))
                         : static_cast<Exact>(with_sign(scalars[index], bits[index]));
  }
  if (direction_ == FE_TONEAREST) {
    return encode_result(result, formula_(x));
  }
  std::fesetround(direction_);
  const uint64_t rounded = encode_result(result, formula_(x));
  std::fesetround(FE_TONEAREST);
  return rounded;
}

}  // namespace limn::engine
