#include "print/field_text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <utility>

#include "base/core/escape.h"
#include "base/host/element.h"

namespace limn::print {
namespace {

constexpr int default_precision = 6;

// Zeros that pad a number go between these two.
struct NumberText {
  std::string lead;  // Its sign and its base.
  std::string digits;
};

Field suited_to(Field field, limn_word family) {
  if (limn_detail_field_suits(&field, family) != 0) {
    return field;
  }
  return {.fill = field.fill, .align = field.align, .width = field.width, .precision = -1};
}

size_t count_characters(std::string_view text) {
  size_t count = 0;
  for (; !text.empty(); ++count) {
    take_code_point(text);
  }
  return count;
}

size_t padding_for(const Field& field, size_t characters) {
  return std::max<size_t>(field.width, characters) - characters;
}

void append_aligned(std::string& out, const Field& field, std::string_view text, int usual_align) {
  const size_t padding = field.width == 0 ? 0 : padding_for(field, count_characters(text));
  const int align = field.align != 0 ? field.align : usual_align;
  const char fill = field.fill != 0 ? static_cast<char>(field.fill) : ' ';
  size_t before = align == '>' ? padding : 0;
  before = align == '^' ? padding / 2 : before;
  out.append(before, fill).append(text).append(padding - before, fill);
}

template <typename... Arguments>
std::string digits_of(Arguments... arguments) {
  std::array<char, 1400> text;  // The largest `double` has 309 digits, and 999 may follow.
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), arguments...).ptr};
}

NumberText bits_text(const Field& field, Element element) {
  NumberText text;
  // `{:x}` alone has its `0x`, like `LIMN_PRINT_HEX`.
  if (field.shows_base != 0 || (field.letter == 'x' && field.size == plain_field(true).size)) {
    text.lead = {'0', static_cast<char>(field.letter)};
  }
  int digit_bits = field.letter == 'o' ? 3 : 4;
  digit_bits = field.letter == 'b' ? 1 : digit_bits;
  text.digits = digits_of(element.bits, 1 << digit_bits);
  if (is_float(element.type)) {
    const size_t all_digits = ((8 * size_of(element.type)) + digit_bits - 1) / digit_bits;
    text.digits.insert(0, all_digits - text.digits.size(), '0');
  }
  // C's octal numbers start with a 0, and not with Python's `0o`.
  if (field.letter == 'o' && !text.lead.empty()) {
    text.lead = text.digits.starts_with('0') ? "" : "0";
  }
  return text;
}

std::string decimal_text(const Field& field, Element element) {
  const int precision = field.precision < 0 ? default_precision : field.precision;
  switch (field.letter) {
    case 'e':
    case 'E':
      return digits_of(element.to_double(), std::chars_format::scientific, precision);
    case 'f':
    case 'F':
      return digits_of(element.to_double(), std::chars_format::fixed, precision);
    case 'g':
    case 'G':
      return digits_of(element.to_double(), std::chars_format::general, precision);
    default:
      break;
  }
  if (field.precision >= 0) {
    return digits_of(element.to_double(), std::chars_format::general, precision);
  }
  if (field.letter == 'd' && element.type == ElementType::boolean) {
    return element.bits != 0 ? "1" : "0";
  }
  return element.to_string();
}

NumberText number_text(const Field& field, Element element) {
  NumberText text;
  if (std::string_view("xXob").contains(static_cast<char>(field.letter))) {
    text = bits_text(field, element);
  } else {
    text.digits = decimal_text(field, element);
    const size_t lead_size = text.digits.starts_with("0x") ? 2 : text.digits.find_first_not_of('-');
    text.lead = text.digits.substr(0, lead_size);
    text.digits.erase(0, lead_size);
  }
  if ((field.sign == '+' || field.sign == ' ') && !text.lead.starts_with('-')) {
    text.lead.insert(0, 1, static_cast<char>(field.sign));
  }
  if (field.letter >= 'A' && field.letter <= 'Z') {
    std::ranges::transform(text.digits, text.digits.begin(), [](char each) {
      return each >= 'a' ? static_cast<char>(each - 'a' + 'A') : each;
    });
  }
  return text;
}

// Returns `text` without the bytes that are left of a character in which it was cut.
std::string_view without_broken_end(std::string_view text) {
  for (size_t kept = 1; kept <= std::min<size_t>(3, text.size()); ++kept) {
    const int lead_ones = std::countl_one(static_cast<uint8_t>(text[text.size() - kept]));
    if (lead_ones != 1) {
      return text.substr(0, text.size() - (static_cast<size_t>(lead_ones) > kept ? kept : 0));
    }
  }
  return text;
}

}  // namespace

Field plain_field(bool is_hex) {
  return limn_detail_read_field(is_hex ? "{:x}" : "{}");
}

void append_field(std::string& out, Field field, Element element) {
  if (field.size == plain_field(false).size) {
    out += ElementText(element, /*is_hex=*/false).view();
    return;
  }
  field = suited_to(field, limn_detail_family_of(std::to_underlying(element.type)));
  if (field.letter == 'c' && element.bits <= UINT32_MAX && is_unicode_scalar(element.bits)) {
    std::string character;
    append_character(character, element.bits, "\\x");
    append_aligned(out, field, character, '<');
    return;
  }
  NumberText text = number_text(field, element);
  const bool is_word = element.type == ElementType::boolean && field.letter == 0;
  const bool is_named_float = text.digits.find_first_of("nN") != std::string::npos;  // inf or nan.
  if (field.pads_with_zeros != 0 && field.align == 0 && !is_word && !is_named_float) {
    text.lead.append(padding_for(field, text.lead.size() + text.digits.size()), '0');
  }
  append_aligned(out, field, text.lead + text.digits, is_word ? '<' : '>');
}

void append_field(std::string& out, Field field, std::string_view text, bool is_cut,
                  bool is_for_terminal) {
  field = suited_to(field, LIMN_DETAIL_A_STRING);
  text = is_cut ? without_broken_end(text) : text;
  if (field.precision >= 0 && count_characters(text) >= static_cast<size_t>(field.precision)) {
    std::string_view rest = text;
    for (int i = 0; i < field.precision; ++i) {
      take_code_point(rest);
    }
    text.remove_suffix(rest.size());
    is_cut = false;  // All that was asked for is there.
  }
  std::string shown;
  if (is_for_terminal) {
    append_printable(shown, text);
  } else {
    shown = text;
  }
  append_aligned(out, field, shown + (is_cut ? "..." : ""), '<');
}

}  // namespace limn::print
