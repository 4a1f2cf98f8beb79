#include "base/host/element.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/core/escape.h"

namespace limn {
namespace {

enum class Family : uint8_t { boolean, signed_integer, unsigned_integer, floating, pointer };

struct Description {
  std::string_view name;
  uint8_t size = 0;
  Family family = Family::boolean;
};

const Description& describe(ElementType type) {
  using enum Family;
  static constexpr auto descriptions = std::to_array<Description>({
      {"bool", 1, boolean},         {"i8", 1, signed_integer},    {"u8", 1, unsigned_integer},
      {"i16", 2, signed_integer},   {"u16", 2, unsigned_integer}, {"i32", 4, signed_integer},
      {"u32", 4, unsigned_integer}, {"i64", 8, signed_integer},   {"u64", 8, unsigned_integer},
      {"f16", 2, floating},         {"bf16", 2, floating},        {"f32", 4, floating},
      {"f64", 8, floating},         {"pointer", 4, pointer},      {"pointer", 8, pointer},
      {"f8e4m3", 1, floating},      {"f8e5m2", 1, floating},      {"f8e4m3fnuz", 1, floating},
      {"f8e5m2fnuz", 1, floating},  {"f8e8m0", 1, floating},
  });
  return descriptions.at(static_cast<size_t>(type) - 1);
}

int64_t signed_value(Element element) {
  const size_t unused = 64 - (8 * size_of(element.type));
  return static_cast<int64_t>(element.bits << unused) >> unused;
}

constexpr uint32_t narrow_sign = 0x8000;

int fraction_width(ElementType narrow_type) {
  return narrow_type == ElementType::f16 ? 10 : 7;
}

// Returns the value of a float's bits without its sign, as if no exponent were special.
double plain_magnitude(uint32_t bits, int fraction_bits, int bias) {
  const int exponent = static_cast<int>(bits >> fraction_bits);
  const uint32_t leading_one = 1U << fraction_bits;
  const uint32_t significand = (bits & (leading_one - 1)) | (exponent != 0 ? leading_one : 0);
  return std::ldexp(significand, std::max(exponent, 1) - bias - fraction_bits);
}

// Returns the value of a 16-bit float without its sign, as if the exponent of infinity were an
// ordinary one.
double narrow_magnitude(ElementType type, uint32_t bits) {
  const int width = fraction_width(type);
  return plain_magnitude(bits, width, (1 << (14 - width)) - 1);
}

double narrow_value(Element element) {
  const int width = fraction_width(element.type);
  const uint32_t infinity = (narrow_sign - 1) >> width << width;
  const uint32_t bits = element.bits & (narrow_sign - 1);
  const double special = bits == infinity ? std::numeric_limits<double>::infinity()
                                          : std::numeric_limits<double>::quiet_NaN();
  return std::copysign(bits < infinity ? narrow_magnitude(element.type, bits) : special,
                       (element.bits & narrow_sign) != 0 ? -1.0 : 1.0);
}

// The 8-bit floats differ in where they keep NaN, and only e5m2 has an infinity.
double byte_float_value(Element element) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const uint32_t bits = element.bits & 0x7f;
  const double sign = element.bits == bits ? 1 : -1;
  switch (element.type) {
    case ElementType::f8e4m3:
      return std::copysign(bits == 0x7f ? nan : plain_magnitude(bits, 3, 7), sign);
    case ElementType::f8e5m2:
      return narrow_value({.type = ElementType::f16, .bits = element.bits << 8});
    case ElementType::f8e4m3fnuz:
      return element.bits == 0x80 ? nan : sign * plain_magnitude(bits, 3, 8);
    case ElementType::f8e5m2fnuz:
      return element.bits == 0x80 ? nan : sign * plain_magnitude(bits, 2, 16);
    default:
      return element.bits == 0xff ? nan : std::ldexp(1, static_cast<int>(element.bits) - 127);
  }
}

double rounded_to_digits(double value, int digits) {
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, digits - 1).ptr;
  std::from_chars(text.data(), end, value);
  return value;
}

// Returns the number with the fewest digits that rounds to this 16-bit float; of those, the
// nearest. The standard library does that only for `float` and `double`.
double shortest_narrow_value(Element element) {
  const double exact = narrow_value(element);
  if (exact == 0 || !std::isfinite(exact)) {
    return exact;
  }
  const uint32_t bits = element.bits & (narrow_sign - 1);
  const double value = std::abs(exact);
  const double low = (value + narrow_magnitude(element.type, bits - 1)) / 2;
  const double high = (value + narrow_magnitude(element.type, bits + 1)) / 2;
  const bool wins_ties = bits % 2 == 0;
  // Above a power of two the gap is wider, so the nearest number may miss where one above does not.
  for (int digits = 1;; ++digits) {
    for (const double near : {value, (low + high) / 2}) {
      const double each = rounded_to_digits(near, digits);
      if (wins_ties ? low <= each && each <= high : low < each && each < high) {
        return std::copysign(each, exact);
      }
    }
  }
}

uint64_t round_to_16_bits(double number, int fraction_bits) {
  const int exponent_bits = 15 - fraction_bits;
  const int least_exponent = 2 - (1 << (exponent_bits - 1));
  const uint64_t infinity = ((uint64_t{1} << exponent_bits) - 1) << fraction_bits;
  const uint64_t sign = std::signbit(number) ? 0x8000 : 0;
  if (!std::isfinite(number)) {
    return sign | infinity | (std::isnan(number) ? uint64_t{1} << (fraction_bits - 1) : 0);
  }
  const int exponent = std::max(std::ilogb(number), least_exponent);
  // The leading 1 of a normal number, and any carry from rounding, add to the exponent's field.
  const auto digits =
      static_cast<uint64_t>(std::nearbyint(std::ldexp(std::abs(number), fraction_bits - exponent)));
  const uint64_t bits =
      (static_cast<uint64_t>(exponent - least_exponent) << fraction_bits) + digits;
  return sign | std::min(bits, infinity);
}

}  // namespace

bool are_alike(Element first, Element second, Tolerance tolerance) {
  if (is_pointer(first.type) && is_pointer(second.type)) {
    return true;
  }
  const long double left = exact_value(first);
  const long double right = exact_value(second);
  if (!std::isfinite(left) || !std::isfinite(right)) {
    return left == right || (std::isnan(left) && std::isnan(right));
  }
  return std::abs(left - right) <= tolerance.absolute + (tolerance.relative * std::abs(right));
}

Element round_to(ElementType type, double number) {
  constexpr int half_fraction_bits = 10;
  constexpr int bfloat_fraction_bits = 7;
  switch (type) {
    case ElementType::f16:
      return {type, round_to_16_bits(number, half_fraction_bits)};
    case ElementType::bf16:
      return {type, round_to_16_bits(number, bfloat_fraction_bits)};
    case ElementType::f32:
      return {type, std::bit_cast<uint32_t>(static_cast<float>(number))};
    default:
      return {type, std::bit_cast<uint64_t>(number)};
  }
}

std::optional<Element> convert_element(Element element, ElementType type) {
  if (is_float(type)) {
    const Element rounded = round_to(type, element.to_double());
    return is_finite(rounded) == is_finite(element) ? std::optional(rounded) : std::nullopt;
  }
  const long double value = exact_value(element);
  const bool is_in_range = value >= INT64_MIN && value <= UINT64_MAX;  // A NaN is not.
  if (!is_in_range) {
    return std::nullopt;
  }
  const uint64_t bits =
      value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value)) : static_cast<uint64_t>(value);
  const size_t width = type == ElementType::boolean ? 1 : 8 * size_of(type);
  const Element whole{.type = type, .bits = bits & (UINT64_MAX >> (64 - width))};
  return exact_value(whole) == value ? std::optional(whole) : std::nullopt;
}

void write_element(JsonWriter& json, Element element) {
  const ElementText text(element, /*is_hex=*/false);
  if (!is_float(element.type)) {
    is_pointer(element.type) ? json.string(text.view()) : json.raw(text.view());
  } else if (is_finite(element)) {
    json.raw(text.view() == "-0" ? "-0.0" : text.view());  // Parsers read the first as an integer.
  } else {
    json.string(std::isnan(element.to_double()) ? "nan" : text.view());
  }
}

std::string_view name_of(ElementType type) {
  return describe(type).name;
}

size_t size_of(ElementType type) {
  return describe(type).size;
}

bool is_float(ElementType type) {
  return describe(type).family == Family::floating;
}

bool is_pointer(ElementType type) {
  return describe(type).family == Family::pointer;
}

bool is_finite(Element element) {
  return std::isfinite(element.to_double());
}

long double exact_value(Element element) {
  switch (element.type) {
    case ElementType::boolean:
      return element.bits != 0 ? 1 : 0;
    case ElementType::f16:
    case ElementType::bf16:
      return narrow_value(element);
    case ElementType::f32:
      return std::bit_cast<float>(static_cast<uint32_t>(element.bits));
    case ElementType::f64:
      return std::bit_cast<double>(element.bits);
    default:
      if (is_float(element.type)) {
        return byte_float_value(element);
      }
      const bool is_signed = describe(element.type).family == Family::signed_integer;
      return is_signed ? static_cast<long double>(signed_value(element)) : element.bits;
  }
}

template <typename Number>
void ElementText::set_number(Number number) {
  size_ = std::to_chars(characters_.begin(), characters_.end(), number).ptr - characters_.data();
}

ElementText::ElementText(Element element, bool is_hex) {
  const Description& type = describe(element.type);
  if (is_hex || type.family == Family::pointer) {
    append_hex(*this, element.bits, type.family == Family::floating ? 2 * type.size : 1);
  } else if (element.type == ElementType::f32) {
    set_number(std::bit_cast<float>(static_cast<uint32_t>(element.bits)));
  } else if (element.type == ElementType::f64) {
    set_number(std::bit_cast<double>(element.bits));
  } else if (type.family == Family::floating && type.size == 1) {
    // The shortest text that reads back would mislead: it is 450 for 448.
    set_number(byte_float_value(element));
  } else if (type.family == Family::floating) {
    set_number(shortest_narrow_value(element));
  } else if (type.family == Family::signed_integer) {
    set_number(signed_value(element));
  } else if (type.family == Family::unsigned_integer) {
    set_number(element.bits);
  } else {
    *this += element.bits != 0 ? "true" : "false";
  }
}

double Element::to_double() const {
  return static_cast<double>(exact_value(*this));
}

std::string Element::to_string(bool hex) const {
  return std::string(ElementText(*this, hex).view());
}

}  // namespace limn
