#include "cli/terminal/wait_text.h"

#include <fmt/format.h>

#include <cmath>

#include "base/core/path.h"
#include "base/host/text.h"
#include "cli/terminal/table_text.h"

namespace limn::cli {
namespace {

constexpr size_t longest_source = 60;

std::string describe_wait(query::WaitKind kind, std::optional<query::TileId> peer) {
  const std::string tile = peer ? peer->rect().describe() : "another tile";
  if (kind == query::WaitKind::send) {
    return "room in the queue to " + tile;
  }
  return (kind == query::WaitKind::idle ? "a handler's word from " : "a word from ") + tile;
}

template <typename Row>
std::string rows_as_text(std::vector<std::string> headings, std::span<const Row> rows,
                         size_t most_rows, const Palette& palette, auto cells_of) {
  TableText table(std::move(headings));
  for (const Row& row : rows.first(std::min(rows.size(), most_rows))) {
    table.add(cells_of(row));
  }
  return "\n" + table.text(palette) +
         (rows.size() > most_rows ? fmt::format("and {} more\n", rows.size() - most_rows) : "");
}

}  // namespace

std::string share_of(uint64_t part, uint64_t whole) {
  const double share =
      static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(whole, 1));
  const auto tenths = static_cast<uint64_t>(std::lround(1000.0 * share));
  return fmt::format("{}.{}%", tenths / 10, tenths % 10);
}

std::string line_of(const SourceLocation& place) {
  return place.file.empty() ? "??" : fmt::format("{}:{}", base_name(place.file), place.line);
}

std::string waits_as_text(const query::WaitProfile& profile, size_t most_rows,
                          const Palette& palette) {
  if (profile.rows.empty()) {
    return "no tile waits\n";
  }
  return fmt::format("the tiles wait for {} of time in all\n", counted(profile.total, "unit")) +
         rows_as_text<query::WaitRow>(
             {">time", ">share", ">waits", "tile", "waits for", "line", "function"}, profile.rows,
             most_rows, palette, [&](const query::WaitRow& row) {
               return std::vector{
                   fmt::to_string(row.time),          share_of(row.time, profile.total),
                   fmt::to_string(row.count),         row.tile.rect().describe(),
                   describe_wait(row.kind, row.peer), line_of(row.place),
                   std::string(row.place.function)};
             });
}

std::string critical_path_as_text(const query::CriticalPath& path, size_t most_rows,
                                  const Palette& palette) {
  std::string text =
      fmt::format("the critical path takes {} of time, in {} on {}; {} of it is work\n",
                  counted(path.length, "unit"), counted(path.segments.size(), "piece"),
                  counted(path.tiles.size(), "tile"), share_of(path.work, path.length));
  text += rows_as_text<query::PathShare>(
      {">time", ">share", "line", "function", "source"}, path.lines, most_rows, palette,
      [&](const query::PathShare& row) {
        return std::vector{fmt::to_string(row.time), share_of(row.time, path.length),
                           line_of(row.place), std::string(row.place.function),
                           std::string(row.text.substr(0, longest_source))};
      });
  text += rows_as_text<query::PathShare>({">time", ">share", "tile"}, path.tiles, most_rows,
                                         palette, [&](const query::PathShare& row) {
                                           return std::vector{fmt::to_string(row.time),
                                                              share_of(row.time, path.length),
                                                              row.tile.rect().describe()};
                                         });
  return text + rows_as_text<query::PathSegment>(
                    {"time", "tile", "steps", "from", "to", "after waiting for"}, path.segments,
                    most_rows, palette, [&](const query::PathSegment& row) {
                      const bool is_first = &row == path.segments.data();
                      const auto peer = is_first ? std::nullopt : std::optional((&row - 1)->tile);
                      return std::vector{fmt::format("{}-{}", row.first_time, row.last_time),
                                         row.tile.rect().describe(),
                                         fmt::format("{}-{}", row.steps.begin, row.steps.end - 1),
                                         line_of(row.first_place),
                                         line_of(row.last_place),
                                         row.cause ? describe_wait(*row.cause, peer) : ""};
                    });
}

}  // namespace limn::cli
