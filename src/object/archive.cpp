#include "object/archive.h"

#include <algorithm>
#include <charconv>

namespace limn::object {
namespace {

constexpr std::string_view magic = "!<arch>\n";
constexpr std::string_view thin_magic = "!<thin>\n";
constexpr std::string_view bsd_name_mark = "#1/";

// A member's header is text in fields of fixed widths.
constexpr size_t header_size = 60;
constexpr size_t name_width = 16;
constexpr size_t size_offset = 48;
constexpr std::string_view header_end = "`\n";

std::optional<uint64_t> leading_number(std::string_view text) {
  uint64_t number = 0;
  const auto result = std::from_chars(text.begin(), text.end(), number);
  return result.ec == std::errc() ? std::optional(number) : std::nullopt;
}

std::string_view before(std::string_view text, size_t end) {
  return {text.data(), std::min(end, text.size())};
}

std::string_view after(std::string_view text, size_t start) {
  text.remove_prefix(std::min(start, text.size()));
  return text;
}

}  // namespace

bool is_archive(Bytes bytes) {
  return as_text(bytes).starts_with(magic) || as_text(bytes).starts_with(thin_magic);
}

ArchiveReader::ArchiveReader(Bytes archive)
    : rest_(after(as_text(archive), magic.size())),
      is_thin_(as_text(archive).starts_with(thin_magic)) {}

std::optional<ArchiveMember> ArchiveReader::fail(std::string_view fault) {
  fault_ = fault;
  rest_ = {};
  return std::nullopt;
}

std::optional<ArchiveMember> ArchiveReader::next() {
  while (!rest_.empty()) {
    const std::string_view header = before(rest_, header_size);
    const std::optional<uint64_t> size = leading_number(after(header, size_offset));
    if (header.size() != header_size || !header.ends_with(header_end) || !size) {
      return fail("the header of a member of the archive is damaged");
    }
    std::string_view name = before(header, name_width);
    name = before(name, name.find_last_not_of(' ') + 1);
    const bool is_table = name == "/" || name == "//" || name == "/SYM64/";
    const uint64_t stored = is_thin_ && !is_table ? 0 : *size;
    if (stored > rest_.size() - header_size) {
      return fail("the archive is cut short");
    }
    std::string_view contents = before(after(rest_, header_size), stored);
    rest_ = after(rest_, header_size + stored + (stored % 2));
    if (name == "//") {
      long_names_ = contents;
    } else if (name.starts_with(bsd_name_mark)) {
      name = before(contents, leading_number(after(name, bsd_name_mark.size())).value_or(0));
      contents.remove_prefix(name.size());
      name = before(name, name.find('\0'));
    } else if (!is_table && name.starts_with('/')) {
      name = after(long_names_, leading_number(after(name, 1)).value_or(long_names_.size()));
      name = before(name, name.find('\n'));
    }
    if (!is_table && !name.starts_with("__.SYMDEF")) {
      name.remove_suffix(name.ends_with('/') ? 1 : 0);
      return ArchiveMember{.name = name, .contents = as_bytes(contents)};
    }
  }
  return std::nullopt;
}

}  // namespace limn::object
