#include "cli/arguments/trace_input.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/arguments/option_values.h"
#include "cli/arguments/query_values.h"
#include "cli/terminal/console.h"

namespace limn::cli {

void TraceInput::add_to(Usage& usage) {
  usage.parameters.insert(
      usage.parameters.begin(),
      {{.names = "DIR",
        .help = "A run directory with a trace",
        .target = &path_,
        .is_required = true},
       {.names = "--tile",
        .value_name = "X,Y",
        .help = "Only this tile, or a rectangle such as 0-3,1-2; may be repeated",
        .target = &tiles_}});
}

void TraceInput::add_step_to(Usage& usage) {
  usage.parameters.push_back({.names = "--step",
                              .value_name = "N",
                              .help = "Just before this step of the tile; its last by default",
                              .target = &step_});
  usage.parameters.push_back({.names = "--time",
                              .value_name = "T",
                              .help = "Just before its first step at this time or later",
                              .target = &time_});
}

query::Session& TraceInput::open() {
  parse_tile_list(tiles_);
  parse_when(step_, time_);
  if (!step_.empty() && !time_.empty()) {
    throw usage_error("--step and --time exclude each other");
  }
  warn_of_ending(session_.emplace(path_).run());
  return *session_;
}

std::vector<query::TileId> TraceInput::tiles() {
  return session_->run().choose_tiles(parse_tile_list(tiles_));
}

std::vector<TileRect> TraceInput::rects() const {
  return parse_tile_list(tiles_);
}

query::When TraceInput::when() const {
  return parse_when(step_, time_);
}

query::TileState TraceInput::state() {
  const std::vector<query::TileId> chosen = tiles();
  const query::TileId tile = chosen[0];
  if (chosen.size() > 1) {
    throw Error(path_,
                fmt::format("this is about one tile, not {}; choose it, as with --tile {},{}",
                            chosen.size(), tile.x, tile.y));
  }
  return session_->run().state_at(tile, parse_when(step_, time_));
}

void warn_of_ending(const query::Run& run) {
  std::ranges::for_each(run.doubts(), print_warning);
}

}  // namespace limn::cli
