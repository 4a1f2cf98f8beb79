#include <algorithm>
#include <utility>

#include "base/host/error.h"
#include "rundir/manifest.h"
#include "rundir/report.h"

namespace limn::rundir {
namespace {

template <typename Enumeration>
Enumeration read_name(const JsonField& field, Enumeration last) {
  for (uint8_t number = 0; number <= std::to_underlying(last); ++number) {
    if (name_of(static_cast<Enumeration>(number)) == field.string()) {
      return static_cast<Enumeration>(number);
    }
  }
  field.refuse("is not known");
}

std::string_view read_text(const JsonField& object, std::string_view key) {
  const std::optional<JsonField> field = object.optional(key);
  return field ? field->string() : "";
}

ReportFrame read_frame(const JsonField& frame) {
  return {{.function = read_text(frame, "function"),
           .file = read_text(frame, "file"),
           .line = static_cast<uint32_t>(frame.required("line").count(UINT32_MAX)),
           .column = static_cast<uint32_t>(frame.required("column").count(UINT32_MAX)),
           .inlined = frame.required("inlined").boolean()},
          frame.required("addr").address(),
          frame.added_count("omitted_after", UINT64_MAX).value_or(0)};
}

std::vector<ReportFrame> read_frames(const JsonField& owner) {
  std::vector<ReportFrame> frames;
  const JsonField list = owner.required("frames");
  std::ranges::transform(list.elements(), std::back_inserter(frames), read_frame);
  return frames;
}

std::vector<std::string> read_strings(const JsonField& list) {
  std::vector<std::string> texts;
  for (const JsonField& each : list.elements()) {
    texts.emplace_back(each.string());
  }
  return texts;
}

std::optional<Race::Start> read_start(const std::optional<JsonField>& field) {
  if (!field) {
    return std::nullopt;
  }
  const std::vector<ReportFrame> frames = read_frames(*field);
  if (frames.size() != 1) {
    field->refuse("it must have one frame");
  }
  return Race::Start{.function = frames[0], .time = field->required("time").count(UINT64_MAX)};
}

class ReportReader {
 public:
  explicit ReportReader(const GridSettings& grid) : grid_(grid) { report_.grid_width = grid.width; }

  // The arrays with an entry for each tile are read as they come, and never held as a tree.
  bool take(std::span<const JsonNode> around, const JsonNode& element) {
    const std::string_view key = around.size() >= 2 ? std::string_view(around[1].key) : "";
    if ((key == "instructions_by_tile" || key == "waiting_by_tile") && around.size() == 3) {
      std::vector<uint64_t>& counts =
          key == "waiting_by_tile" ? report_.waiting : report_.instructions;
      counts.push_back(JsonField(element, *report_.texts, key).count(UINT64_MAX));
      return true;
    }
    if (key == "waits" && around.size() == 2) {
      report_.waits.push_back(read_wait(JsonField(element, *report_.texts, key)));
      return true;
    }
    return false;
  }

  Report finish(const JsonNode& tree) {
    const JsonField root(tree, *report_.texts);
    check_format_version(root.required("version"), report_version);
    report_.ending = read_name(root.required("ending"), Ending::race);
    report_.summary = read_text(root, "summary");
    const JsonField groups = root.required("groups");
    for (const JsonField& group : groups.elements()) {
      report_.groups.push_back(read_group(group));
    }
    report_.warnings = read_strings(root.required("warnings"));
    if (const std::optional<JsonField> unmatched = root.optional("unmatched")) {
      for (const JsonField& each : unmatched->elements()) {
        report_.unmatched.push_back({.wait = read_wait(each),
                                     .time = each.required("time").count(UINT64_MAX),
                                     .frames = read_frames(each)});
      }
    }
    report_.jitter = root.added_count("jitter", UINT64_MAX);
    if (const std::optional<JsonField> race = root.optional("race")) {
      report_.race = read_race(*race);
    }
    if (report_.instructions.size() != grid_.whole().area() ||
        (!report_.waiting.empty() && report_.waiting.size() != report_.instructions.size())) {
      root.refuse("its counts do not fit the grid");
    }
    std::ranges::sort(report_.waits, {}, &Wait::tile);
    return std::move(report_);
  }

 private:
  // `[x, y]`, or with a width and a height.
  TileRect read_rect(const JsonField& field) const {
    std::array<uint32_t, 4> numbers = {0, 0, 1, 1};
    const std::vector<JsonField> elements = field.elements();
    for (size_t index = 0; index < std::min(elements.size(), numbers.size()); ++index) {
      numbers[index] = elements[index].count(UINT32_MAX);
    }
    const TileRect rect{numbers[0], numbers[1], numbers[2], numbers[3]};
    if (rect.area() == 0 || !grid_.holds(rect)) {
      field.refuse("is not on the grid");
    }
    return rect;
  }

  uint32_t read_tile(const JsonField& field) const {
    const TileRect rect = read_rect(field);
    return (rect.y * grid_.width) + rect.x;
  }

  Wait read_wait(const JsonField& wait) const {
    return {.tile = read_tile(wait.required("tile")),
            .other = read_tile(wait.required("for")),
            .is_sending = wait.required("to").string() == "send"};
  }

  Race read_race(const JsonField& race) const {
    return {.seed = race.required("seed").count(UINT64_MAX),
            .tile = read_tile(race.required("tile")),
            .starts_before = race.required("starts_before").count(UINT64_MAX),
            .this_run = read_start(race.optional("this_run")),
            .other_run = read_start(race.optional("other_run")),
            .differing_tile = read_tile(race.required("differing_tile")),
            .differences = read_strings(race.required("differences"))};
  }

  // `total` counts the tiles of all lists of this kind, of which no two share one.
  std::vector<uint32_t> read_tiles(const JsonField& rects, uint64_t& total) const {
    std::vector<uint32_t> tiles;
    for (const JsonField& each : rects.elements()) {
      const TileRect rect = read_rect(each);
      total += rect.area();
      if (total > grid_.whole().area()) {
        each.refuse("overlaps another");
      }
      for (uint32_t offset = 0; offset < rect.area(); ++offset) {
        tiles.push_back(((rect.y + (offset / rect.width)) * grid_.width) + rect.x +
                        (offset % rect.width));
      }
    }
    if (tiles.empty()) {
      rects.refuse("is empty");
    }
    std::ranges::sort(tiles);
    return tiles;
  }

  TileGroup read_group(const JsonField& field) {
    TileGroup group{.state = read_name(field.required("state"), TileState::running),
                    .reason = std::string(read_text(field, "reason")),
                    .tiles = read_tiles(field.required("rects"), grouped_tiles_),
                    .frames = read_frames(field)};
    if (const std::optional<JsonField> earlier = field.optional("earlier")) {
      group.is_earlier = earlier->boolean();
    }
    if (const std::optional<JsonField> cases = field.optional("cases")) {
      for (const JsonField& each : cases->elements()) {
        group.cases.push_back({.reason = std::string(read_text(each, "reason")),
                               .address = each.required("addr").address(),
                               .tiles = read_tiles(each.required("rects"), tiles_in_cases_)});
      }
    }
    return group;
  }

  const GridSettings& grid_;
  Report report_;
  uint64_t grouped_tiles_ = 0;
  uint64_t tiles_in_cases_ = 0;
};

}  // namespace

Report read_report(std::string_view contents, const std::string& path, const GridSettings& grid) {
  ReportReader reader(grid);
  Report report;
  with_json_text(contents, path, [&](std::string_view text) {
    report = reader.finish(parse_json(
        text, [&](auto around, const JsonNode& element) { return reader.take(around, element); }));
  });
  return report;
}

}  // namespace limn::rundir
