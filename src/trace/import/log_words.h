#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

// Words and numbers in a log's line. Each `take` removes what it returns from the front of `text`.
// Importing is little else, and in a unit as large as this library's GCC would not inline them.
namespace limn::trace {

constexpr size_t digits_in_32_bits = 8;
constexpr size_t digits_in_64_bits = 16;

constexpr bool is_blank(char character) {
  return character == ' ' || character == '\t';
}

constexpr bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

// A table saves the branch between letters and digits, which no processor can predict.
constexpr uint8_t no_hex_digit = 0xff;
constexpr auto hex_digit_values = [] {
  constexpr std::string_view lower = "0123456789abcdef";
  constexpr std::string_view upper = "0123456789ABCDEF";
  std::array<uint8_t, 256> values{};
  values.fill(no_hex_digit);
  for (size_t value = 0; value < lower.size(); ++value) {
    values[lower[value]] = values[upper[value]] = value;
  }
  return values;
}();

constexpr uint32_t hex_digit_value(char digit) {
  return hex_digit_values[static_cast<uint8_t>(digit)];
}

constexpr bool is_hex_digit(char character) {
  return hex_digit_value(character) != no_hex_digit;
}

template <typename Predicate>
[[gnu::always_inline]] inline std::string_view take_while(std::string_view& text,
                                                          Predicate is_wanted) {
  size_t size = 0;
  while (size < text.size() && is_wanted(text[size])) {
    ++size;
  }
  const std::string_view taken(text.data(), size);
  text.remove_prefix(size);
  return taken;
}

[[gnu::always_inline]] inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (text.size() < prefix.size() || std::memcmp(text.data(), prefix.data(), prefix.size()) != 0) {
    return false;
  }
  text.remove_prefix(prefix.size());
  return true;
}

[[gnu::always_inline]] inline void take_blanks(std::string_view& text) {
  take_while(text, [](char each) { return is_blank(each); });
}

[[gnu::always_inline]] inline std::string_view take_hex_digits(std::string_view& text) {
  return take_while(text, [](char each) { return is_hex_digit(each); });
}

// Returns an empty word at the end of the text.
[[gnu::always_inline]] inline std::string_view take_word(std::string_view& text) {
  take_blanks(text);
  return take_while(text, [](char each) { return !is_blank(each); });
}

[[gnu::always_inline]] inline std::string_view first_word(std::string_view text) {
  return take_word(text);
}

[[gnu::always_inline]] inline std::optional<uint64_t> take_decimal(std::string_view& text) {
  constexpr size_t most_digits = 19;  // Any such number fits.
  const std::string_view digits = take_while(text, [](char each) { return is_digit(each); });
  uint64_t value = 0;
  for (const char digit : digits) {
    value = (value * 10) + (digit - '0');
  }
  return digits.empty() || digits.size() > most_digits ? std::nullopt : std::optional(value);
}

[[gnu::always_inline]] inline std::optional<uint64_t> decimal_value(std::string_view text) {
  const std::optional<uint64_t> value = take_decimal(text);
  return text.empty() ? value : std::nullopt;
}

// Reads eight digits at once, one in each byte of a word. Returns false if any is not a digit.
[[gnu::always_inline]] inline bool append_eight_hex_digits(const char* digits, uint64_t& value) {
  constexpr uint64_t each = 0x0101010101010101;
  constexpr uint64_t top_bits = 0x80 * each;
  uint64_t word = 0;
  std::memcpy(&word, digits, sizeof word);
  if constexpr (std::endian::native == std::endian::little) {
    word = std::byteswap(word);
  }
  // Adding 0x80 - N to an ASCII byte sets its top bit if it is N or more.
  const auto within = [](uint64_t bytes, uint64_t first, uint64_t last) {
    return (bytes + ((0x80 - first) * each)) & ~(bytes + ((0x7f - last) * each)) & top_bits;
  };
  const uint64_t letters = within(word | (0x20 * each), 'a', 'f');
  const bool is_valid = ((letters | within(word, '0', '9')) & ~word) == top_bits;
  uint64_t nibbles = (word & (0x0f * each)) + ((letters >> 7) * 9);
  nibbles = (nibbles | (nibbles >> 4)) & 0x00ff00ff00ff00ff;
  nibbles = (nibbles | (nibbles >> 8)) & 0x0000ffff0000ffff;
  value = (value << 32) | static_cast<uint32_t>(nibbles | (nibbles >> 16));
  return is_valid;
}

// Returns nothing unless the text is 1 to 16 hex digits, with no `0x`.
[[gnu::always_inline]] inline std::optional<uint64_t> hex_value(std::string_view digits) {
  bool is_valid = !digits.empty() && digits.size() <= digits_in_64_bits;
  uint64_t value = 0;
  for (; digits.size() >= digits_in_32_bits; digits.remove_prefix(digits_in_32_bits)) {
    is_valid &= append_eight_hex_digits(digits.data(), value);
  }
  for (const char digit : digits) {
    is_valid &= is_hex_digit(digit);
    value = (value << 4) | hex_digit_value(digit);
  }
  return is_valid ? std::optional(value) : std::nullopt;
}

// Takes hex digits, and returns their number unless there are none or more than 16.
[[gnu::always_inline]] inline std::optional<uint64_t> take_hex(std::string_view& text) {
  uint64_t value = 0;
  size_t size = 0;
  for (uint64_t more = 0;
       size + digits_in_32_bits <= text.size() && append_eight_hex_digits(text.data() + size, more);
       size += digits_in_32_bits) {
    value = more;
  }
  for (; size < text.size() && is_hex_digit(text[size]); ++size) {
    value = (value << 4) | hex_digit_value(text[size]);
  }
  text.remove_prefix(size);
  return size != 0 && size <= digits_in_64_bits ? std::optional(value) : std::nullopt;
}

// Takes `before`, and then a number of up to 16 digits.
[[gnu::always_inline]] inline std::optional<uint64_t> take_hex_after(std::string_view& text,
                                                                     std::string_view before) {
  return take_prefix(text, before) ? take_hex(text) : std::nullopt;
}

// Returns what follows the first `mark` in the text, or an empty text if there is none.
inline std::string_view text_after(std::string_view text, std::string_view mark) {
  const size_t at = text.find(mark);
  return at != std::string_view::npos ? text.substr(at + mark.size()) : std::string_view();
}

// Returns the number that follows the first `mark` in the text.
inline std::optional<uint64_t> hex_after(std::string_view text, std::string_view mark) {
  text = text_after(text, mark);
  return take_hex(text);
}

// Returns the least of 1, 2, 4 and 8 bytes that holds so many hex digits.
constexpr uint8_t size_of_digits(size_t count) {
  return count > digits_in_32_bits ? sizeof(uint64_t) : std::bit_ceil((count + 1) / 2);
}

// Logs pad their disassembly into columns; this leaves one space between words.
inline void assign_words(std::string& out, std::string_view text) {
  out.clear();
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    if (!out.empty()) {
      out += ' ';
    }
    out += word;
  }
}

// Tries `parse` wherever `mark` is in the line, since a program's output that lacks a line end is
// glued to the front of the log's next line.
template <typename Parse>
auto parse_from_mark(std::string_view line, std::string_view mark, Parse parse) {
  constexpr int most_tries = 16;  // So that a line full of marks takes linear time.
  decltype(parse(line)) parsed{};
  size_t at = line.find(mark);
  for (int tries = 0; !parsed && at != std::string_view::npos && tries < most_tries; ++tries) {
    parsed = parse(line.substr(at));
    at = parsed ? at : line.find(mark, at + 1);
  }
  return parsed;
}

}  // namespace limn::trace
