#include "rundir/report.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/host/array_text.h"
#include "base/host/tiles.h"
#include "debuginfo/model/model.h"
#include "symbolize/frame_json.h"

namespace limn::rundir {
namespace {

constexpr std::array<std::string_view, 7> ending_names = {
    "finished", "failed", "deadlock", "time_limit", "instruction_limit", "interrupted", "race"};
constexpr std::array<std::string_view, 4> state_names = {"finished", "faulted", "waiting",
                                                         "running"};

void write_group(JsonWriter& json, const TileGroup& group, uint32_t grid_width) {
  json.begin_object().key("state").string(name_of(group.state));
  json.key("reason").string(group.reason).key("tile_count").number(group.tiles.size());
  write_rects(json.key("rects"), rects_of_tiles(group.tiles, grid_width));
  write_frames(json.key("frames"), group.frames);
  if (group.is_earlier) {
    json.key("earlier").boolean(true);
  }
  if (!group.cases.empty()) {
    json.key("cases").begin_array();
    for (const TileCase& each : group.cases) {
      json.begin_object().key("reason").string(each.reason);
      json.key("addr").hex(each.address, debuginfo::least_address_digits);
      write_rects(json.key("rects"), rects_of_tiles(each.tiles, grid_width));
      json.end_object();
    }
    json.end_array();
  }
  json.end_object();
}

void write_start(JsonWriter& json, const std::optional<Race::Start>& start) {
  if (!start) {
    json.null();
    return;
  }
  write_frames(json.begin_object().key("frames"), {&start->function, 1});
  json.key("time").number(start->time).end_object();
}

void write_race(JsonWriter& json, const Race& race, uint32_t grid_width) {
  json.begin_object().key("seed").number(race.seed);
  write_tile(json.key("tile"), race.tile, grid_width);
  json.key("starts_before").number(race.starts_before);
  write_start(json.key("this_run"), race.this_run);
  write_start(json.key("other_run"), race.other_run);
  write_tile(json.key("differing_tile"), race.differing_tile, grid_width);
  write_strings(json.key("differences"), race.differences);
  json.end_object();
}

void write_by_tile(JsonWriter& json, std::span<const uint64_t> numbers, uint32_t grid_width) {
  json.begin_array();
  for (size_t row = 0; row < numbers.size(); row += grid_width) {
    write_numbers(json, numbers.subspan(row, grid_width));
  }
  json.end_array();
}

}  // namespace

const TileCase* TileGroup::case_of(uint32_t tile) const {
  const auto found = std::ranges::find_if(
      cases, [&](const TileCase& each) { return std::ranges::binary_search(each.tiles, tile); });
  return found != cases.end() ? &*found : nullptr;
}

std::string_view name_of(Ending ending) {
  return ending_names[static_cast<size_t>(ending)];
}

std::string_view name_of(TileState state) {
  return state_names[static_cast<size_t>(state)];
}

void write_frames(JsonWriter& json, std::span<const ReportFrame> frames) {
  json.begin_array();
  for (const ReportFrame& frame : frames) {
    symbolize::write_frame_members(json.begin_object(), frame);
    json.key("addr").hex(frame.address, debuginfo::least_address_digits);
    if (frame.omitted_after != 0) {
      json.key("omitted_after").number(frame.omitted_after);
    }
    json.end_object();
  }
  json.end_array();
}

void write_wait_members(JsonWriter& json, const Wait& wait, uint32_t grid_width) {
  write_tile(json.key("tile"), wait.tile, grid_width);
  json.key("to").string(wait.is_sending ? "send" : "receive");
  write_tile(json.key("for"), wait.other, grid_width);
}

void write_wait(JsonWriter& json, const Wait& wait, uint32_t grid_width) {
  write_wait_members(json.begin_object(), wait, grid_width);
  json.end_object();
}

void write_finding_members(JsonWriter& json, const Report& report) {
  json.key("unmatched").begin_array();
  for (const Unmatched& each : report.unmatched) {
    write_wait_members(json.begin_object(), each.wait, report.grid_width);
    write_frames(json.key("time").number(each.time).key("frames"), each.frames);
    json.end_object();
  }
  json.end_array();
  if (report.race) {
    write_race(json.key("race"), *report.race, report.grid_width);
  }
}

void write_report_members(JsonWriter& json, const Report& report) {
  json.key("ending").string(name_of(report.ending));
  json.key("summary").string(report.summary).key("groups").begin_array();
  for (const TileGroup& group : report.groups) {
    write_group(json, group, report.grid_width);
  }
  json.end_array().key("waits").begin_array();
  for (const Wait& wait : report.waits) {
    write_wait(json, wait, report.grid_width);
  }
  write_finding_members(json.end_array(), report);
  write_strings(json.key("warnings"), report.warnings);
  if (report.jitter) {
    json.key("jitter").number(*report.jitter);
  }
  json.key("instructions");
  json.number(std::reduce(report.instructions.begin(), report.instructions.end()));
  write_by_tile(json.key("instructions_by_tile"), report.instructions, report.grid_width);
  if (!report.waiting.empty()) {
    write_by_tile(json.key("waiting_by_tile"), report.waiting, report.grid_width);
  }
}

std::string report_json(const Report& report) {
  std::string text;
  JsonWriter json(text);
  json.begin_object().key("kind").string("report").key("version").number(report_version);
  write_report_members(json, report);
  json.end_object();
  return text + '\n';
}

}  // namespace limn::rundir
