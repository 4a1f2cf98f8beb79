#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Text from users' files, on its way to a terminal or a JSON file. Such text may be in any
// encoding: a byte that is not part of valid UTF-8 is taken for Latin-1.
namespace limn {

// Adds `text` with its control characters spelled out, as `\x1b`, so that it can neither steer a
// terminal nor break a line.
void append_printable(std::string& out, std::string_view text);
std::string printable(std::string_view text);

// Adds `text` in quotes.
void append_json_string(std::string& out, std::string_view text);

void append_decimal(std::string& out, uint64_t number);

// Adds `0x` and lower-case digits.
void append_hex(std::string& out, uint64_t number, size_t least_digits = 1);
std::string to_hex(uint64_t number, size_t least_digits = 1);

std::string_view trimmed(std::string_view text);

constexpr std::string_view utf8_byte_order_mark = "\xef\xbb\xbf";

// Windows PowerShell writes UTF-16 when output is redirected to a file.
bool is_utf16(std::string_view contents);

// A file's contents without its byte-order mark. UTF-16 is converted, into `storage`.
std::string_view decode_text_file(std::string_view contents, std::string& storage);

// Removes the first line from `text` and returns it. LF, CRLF and a lone CR all end a line.
std::string_view take_line(std::string_view& text);

}  // namespace limn
