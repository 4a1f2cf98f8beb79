#include <algorithm>
#include <vector>

#include "base/text.h"
#include "limn/print.hpp"

namespace limn {
namespace {

// The build writes the header's lines into that file as string literals.
constexpr auto header_lines = std::to_array<std::string_view>({
#include "print_header_lines.inc"
});

bool includes_header(std::string_view line) {
  line = trimmed(line);
  return line.starts_with('#') && trimmed(line.substr(1)).starts_with("include") &&
         line.contains("limn/device/print.h");
}

// As a C string literal.
std::string quoted(std::string_view name) {
  std::string text = "\"";
  for (const char character : printable(name)) {
    text += character == '"' || character == '\\' || character == '?' ? "\\" : "";
    text += character;
  }
  return text + '"';
}

}  // namespace

// The header goes where it was included, so that the kernel's settings for it still come first.
std::string with_print_header(std::string_view source, std::string_view file_name) {
  std::string storage;
  std::vector<std::string_view> lines;
  for (source = decode_text_file(source, storage); !source.empty();) {
    lines.push_back(take_line(source));
  }
  const auto line_mark = [&](size_t number) {
    return "#line " + std::to_string(number) + " " + quoted(file_name) + "\n";
  };
  std::string header = "#line 1 \"limn/device/print.h\"\n";
  for (const std::string_view line : header_lines) {
    header.append(line).append("\n");
  }
  std::string text = (std::ranges::any_of(lines, includes_header) ? "" : header) + line_mark(1);
  for (size_t i = 0; i < lines.size(); ++i) {
    text += includes_header(lines[i]) ? header + line_mark(i + 2) : std::string(lines[i]) + "\n";
  }
  return text;
}

}  // namespace limn
