#include "cli/stand_ins/source_context.h"

#include <fmt/format.h>

#include "base/core/arena.h"
#include "base/host/text.h"

namespace limn::cli {

std::string source_context(std::string_view path, uint32_t line, uint32_t count) {
  if (count == 0 || path.empty()) {
    return "";
  }
  Arena arena;
  const Expected<Bytes> file = arena.map_file(std::string(path).c_str());
  const uint64_t first = line > count / 2 ? line - (count / 2) : 1;
  const uint64_t last = first + count - 1;
  // LLVM's column is one digit short when the last number is a power of ten.
  const size_t width = fmt::formatted_size("{}", last - 1);
  std::string context;
  std::string_view rest = file ? as_text(*file) : "";
  for (uint64_t number = 1; number <= last && !rest.empty(); ++number) {
    const std::string_view text = take_line(rest);
    if (number >= first) {
      context += fmt::format("{:>{}} {}: ", number, width, number == line ? '>' : ' ');
      append_printable_lines(context, text);
      context += '\n';
    }
  }
  return context;
}

}  // namespace limn::cli
