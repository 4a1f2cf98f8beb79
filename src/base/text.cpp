#include "base/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <utility>

#include "base/cursor.h"
#include "base/utf8.h"

namespace limn {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";
constexpr uint32_t replacement_character = 0xfffd;

// Hundreds of megabytes of names pass through here, so they are checked 16 bytes at a time. The
// last block overlaps the one before it, or is padded with spaces.
template <bool ForJson>
bool is_plain(std::string_view text) {
  using Block = int8_t __attribute__((vector_size(16)));
  Block special{};
  const auto check = [&](const char* start, size_t size) {
    Block block = Block{} + ' ';
    std::memcpy(&block, start, size);
    special |= (block < ' ') | (block > '~');
    if constexpr (ForJson) {
      special |= (block == '"') | (block == '\\');
    }
  };
  if (text.size() >= sizeof(Block)) {
    for (size_t at = 0; at + sizeof(Block) < text.size(); at += sizeof(Block)) {
      check(text.data() + at, sizeof(Block));
    }
    check(text.data() + text.size() - sizeof(Block), sizeof(Block));
  } else if (!text.empty()) {
    check(text.data(), text.size());
  }
  const auto halves = std::bit_cast<std::array<uint64_t, 2>>(special);
  return (halves[0] | halves[1]) == 0;
}

uint32_t take_code_point(std::string_view& text) {
  constexpr std::array<uint32_t, 5> least_of_length = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t length = std::countl_one(lead);
  if (length >= 2 && length <= 4 && length <= text.size()) {
    uint32_t code = lead & (0x7fU >> length);
    size_t used = 1;
    for (; used < length && (text[used] & 0xc0) == 0x80; ++used) {
      code = (code << 6) | (text[used] & 0x3f);
    }
    if (used == length && code >= least_of_length[length] && is_unicode_scalar(code)) {
      text.remove_prefix(length);
      return code;
    }
  }
  text.remove_prefix(1);
  return lead;
}

bool is_control(uint32_t code) {
  return code < ' ' || (code >= 0x7f && code <= 0x9f);
}

void append_byte_digits(std::string& out, uint32_t byte) {
  out += hex_digits[byte >> 4];
  out += hex_digits[byte & 0xf];
}

}  // namespace

void append_printable(std::string& out, std::string_view text) {
  if (is_plain<false>(text)) {
    out += text;
    return;
  }
  while (!text.empty()) {
    const uint32_t code = take_code_point(text);
    if (is_control(code)) {
      out += "\\x";
      append_byte_digits(out, code);
    } else {
      append_utf8(out, code);
    }
  }
}

std::string printable(std::string_view text) {
  std::string out;
  append_printable(out, text);
  return out;
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  if (is_plain<true>(text)) {
    out += std::exchange(text, "");
  }
  while (!text.empty()) {
    const uint32_t code = take_code_point(text);
    if (code == '"' || code == '\\') {
      out += '\\';
      out += static_cast<char>(code);
    } else if (code == '\t' || code == '\n') {
      out += code == '\t' ? "\\t" : "\\n";
    } else if (is_control(code)) {
      out += "\\u00";
      append_byte_digits(out, code);
    } else {
      append_utf8(out, code);
    }
  }
  out += '"';
}

void append_decimal(std::string& out, uint64_t number) {
  std::array<char, 20> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  out.append(digits.data(), end - digits.data());
}

void append_hex(std::string& out, uint64_t number, size_t least_digits) {
  const size_t count = std::max<size_t>(least_digits, (std::bit_width(number) + 3) / 4);
  out += "0x";
  out.append(count, '0');
  for (auto digit = out.rbegin(); number != 0; number >>= 4) {
    *digit++ = hex_digits[number & 0xf];
  }
}

std::string to_hex(uint64_t number, size_t least_digits) {
  std::string text;
  append_hex(text, number, least_digits);
  return text;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\xc2\xa0";  // It comes along from web pages.
  const auto is_blank = [](char character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
  };
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : no_break_space.size());
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

bool is_utf16(std::string_view contents) {
  return contents.starts_with("\xff\xfe") || contents.starts_with("\xfe\xff");
}

std::string_view decode_text_file(std::string_view contents, std::string& storage) {
  if (!is_utf16(contents)) {
    return contents.substr(contents.starts_with(utf8_byte_order_mark) ? 3 : 0);
  }
  storage.clear();
  Cursor cursor(as_bytes(contents), contents[0] == '\xff' ? ByteOrder::little : ByteOrder::big, 2);
  while (cursor.remaining() >= 2) {
    uint32_t code = cursor.u16();
    const uint32_t next = Cursor(cursor).u16();
    if ((code & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
      code = 0x10000 + ((code & 0x3ff) << 10) + (cursor.u16() & 0x3ff);
    }
    append_utf8(storage, is_unicode_scalar(code) ? code : replacement_character);
  }
  return storage;
}

std::string_view take_line(std::string_view& text) {
  const auto* end =
      std::ranges::find_if(text, [](char each) { return each == '\n' || each == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  return line;
}

}  // namespace limn
