#include "cli/process_maps.h"

#include <algorithm>
#include <optional>

#include "base/input_error.h"
#include "base/text.h"
#include "symbolize/query.h"

namespace limn::cli {
namespace {

std::string_view take_field(std::string_view& line) {
  const std::string_view field = line.substr(0, line.find_first_of(" \t"));
  line = trimmed(line.substr(field.size()));
  return field;
}

// Two hex numbers with a mark between them.
std::optional<std::pair<uint64_t, uint64_t>> parse_pair(std::string_view text, char mark) {
  const size_t at = text.find(mark);
  const std::optional<uint64_t> first = symbolize::parse_hex(text.substr(0, at));
  if (at == std::string_view::npos || !first) {
    return std::nullopt;
  }
  const std::optional<uint64_t> second = symbolize::parse_hex(text.substr(at + 1));
  return second ? std::optional(std::pair(*first, *second)) : std::nullopt;
}

// The kernel escapes only line feeds in a path.
std::string unescaped(std::string_view path) {
  constexpr std::string_view line_feed = "\\012";
  std::string text(path);
  for (size_t at = text.find(line_feed); at != std::string::npos; at = text.find(line_feed, at)) {
    text.replace(at, line_feed.size(), "\n");
  }
  return text;
}

std::optional<ProcessMaps::Mapping> parse_mapping(std::string_view line) {
  constexpr std::string_view deleted_mark = " (deleted)";
  const auto range = parse_pair(take_field(line), '-');
  const std::string_view permissions = take_field(line);
  const std::optional<uint64_t> offset = symbolize::parse_hex(take_field(line));
  const auto device = parse_pair(take_field(line), ':');
  const std::optional<uint64_t> inode = symbolize::parse_decimal(take_field(line));
  if (!range || range->first >= range->second || permissions.size() != 4 || !offset || !device ||
      !inode) {
    return std::nullopt;
  }
  const bool is_deleted = line.ends_with(deleted_mark);
  line.remove_suffix(is_deleted ? deleted_mark.size() : 0);
  return ProcessMaps::Mapping{.range = {.begin = range->first, .end = range->second},
                              .file_offset = *offset,
                              .device_major = device->first,
                              .device_minor = device->second,
                              .inode = *inode,
                              .path = unescaped(line),
                              .is_deleted = is_deleted};
}

// smaps follows each mapping with lines such as `Rss: 4 kB`.
bool is_detail(std::string_view line) {
  return take_field(line).ends_with(':');
}

}  // namespace

ProcessMaps::ProcessMaps(std::string_view contents, const std::string& path) {
  std::string storage;
  std::string_view text = decode_text_file(contents, storage);
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = trimmed(take_line(text));
    if (line.empty() || line.starts_with('#') || is_detail(line)) {
      continue;
    }
    std::optional<Mapping> mapping = parse_mapping(line);
    if (!mapping) {
      throw InputError(path + ":" + std::to_string(number) +
                       ": not a line of /proc/PID/maps, which is START-END PERMISSIONS OFFSET "
                       "DEVICE INODE PATH");
    }
    mappings_.push_back(std::move(*mapping));
  }
  if (mappings_.empty()) {
    throw InputError(path + ": it lists no mappings; save /proc/PID/maps while the process runs");
  }
  std::ranges::sort(mappings_, {}, [](const Mapping& each) { return each.range.begin; });
  const auto overlap = std::ranges::adjacent_find(mappings_, [](const Mapping& first,
                                                                const Mapping& second) {
    const bool is_same_place =
        first.path == second.path &&
        first.range.begin - first.file_offset == second.range.begin - second.file_offset;
    return first.range.end > second.range.begin && !(is_same_place && first.range == second.range);
  });
  if (overlap != mappings_.end()) {
    throw InputError(path + ": two mappings overlap at " + to_hex(overlap[1].range.begin) +
                     "; it must be of one process at one time");
  }
}

const ProcessMaps::Mapping* ProcessMaps::find(Address address) const {
  const auto after = std::ranges::upper_bound(mappings_, address, {},
                                              [](const Mapping& each) { return each.range.begin; });
  return after != mappings_.begin() && after[-1].range.contains(address) ? &after[-1] : nullptr;
}

}  // namespace limn::cli
