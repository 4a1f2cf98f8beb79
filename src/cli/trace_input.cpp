#include "cli/trace_input.h"

#include "cli/console.h"
#include "cli/option_values.h"
#include "query/step_text.h"

namespace limn::cli {

void TraceInput::add_to(Usage& usage) {
  usage.parameters.insert(usage.parameters.begin(),
                          {{.names = "DIR",
                            .help = "A run directory with a trace",
                            .target = &path_,
                            .is_required = true},
                           {.names = "--tile",
                            .value_name = "X,Y",
                            .help = "Only this tile, or a rectangle such as 0-3,1-2",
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

query::Run& TraceInput::open() {
  parse_tiles(tiles_);
  parse_count("--step", step_);
  parse_count("--time", time_);
  if (!step_.empty() && !time_.empty()) {
    throw UsageError("--step and --time exclude each other");
  }
  warn_if_cut_short(run_.emplace(path_));
  return *run_;
}

std::vector<query::TileId> TraceInput::tiles() const {
  return run_->choose_tiles(parse_tiles(tiles_));
}

query::TileState TraceInput::state() {
  const query::TileId tile = run_->choose_tile(parse_tiles(tiles_));
  if (!step_.empty()) {
    return run_->state_at(tile, parse_count("--step", step_));
  }
  if (!time_.empty() && !run_->catalog().properties().has_time) {
    run_->refuse_without_time("--time");
  }
  const uint64_t last = run_->last_step_of(tile);
  return run_->state_at(
      tile, time_.empty() ? last
                          : std::min(last, run_->step_at_time(tile, parse_count("--time", time_))));
}

void warn_if_cut_short(const query::Run& run) {
  if (!run.store().is_complete()) {
    print_warning(run.directory().path() +
                  ": the trace was cut short, so the last steps are missing");
  }
}

std::string describe_moment(const query::Run& run, const query::KeptStep& kept) {
  const query::Step step = kept.step();
  return "tile " + kept.tile().rect().describe() + ", step " + std::to_string(step.number) +
         (run.catalog().properties().has_time ? ", time " + std::to_string(step.time) : "") +
         (step.task ? ", " + query::describe_task(*step.task) : "");
}

}  // namespace limn::cli
