#include "query/steps/ending.h"

#include <algorithm>

#include "base/host/error.h"

namespace limn::query {

// A damaged report must not keep the user from the memory and the trace.
RunEnding::RunEnding(const rundir::Directory& directory, bool is_trace_cut)
    : is_trace_cut_(is_trace_cut) {
  if (!directory.has_run()) {
    return;
  }
  rundir::Report report;
  try {
    report = directory.load_report();
  } catch (const Error& error) {
    why_unknown_ = std::string("it is not known whether the run finished: ") + error.what();
    return;
  }
  ending_ = report.ending;
  summary_ = report.summary;
  using enum rundir::TileState;
  if (std::ranges::count(report.groups, running, &rundir::TileGroup::state) == 0) {
    return;
  }
  states_.assign(directory.grid().tile_count(), finished);
  for (const rundir::TileGroup& group : report.groups) {
    for (const uint32_t tile : group.tiles) {
      states_[tile] = group.state;
    }
  }
}

std::string_view RunEnding::name() const {
  if (is_trace_cut_) {
    return "cut";
  }
  return ending_ ? name_of(*ending_) : "";
}

std::string RunEnding::describe_memory() const {
  const bool has_stopped_early =
      ending_ && ending_ != rundir::Ending::finished && ending_ != rundir::Ending::race;
  return has_stopped_early ? "this is the memory of a run that did not finish: " + summary_
                           : why_unknown_;
}

std::string RunEnding::describe_trace() const {
  if (is_trace_cut_) {
    return "the trace was cut short, so the last steps are missing";
  }
  return states_.empty() ? why_unknown_ : "the trace is of a run that did not finish: " + summary_;
}

bool RunEnding::is_cut(uint32_t tile) const {
  return is_trace_cut_ || was_waiting(tile) ||
         (tile < states_.size() && states_[tile] == rundir::TileState::running);
}

bool RunEnding::was_waiting(uint32_t tile) const {
  return !is_trace_cut_ && tile < states_.size() && states_[tile] == rundir::TileState::waiting;
}

std::vector<std::string> list_doubts(const rundir::Directory& directory,
                                     const std::string& ending) {
  std::vector<std::string> doubts;
  for (const std::string& text : {ending, directory.describe_unfinished_run()}) {
    if (!text.empty()) {
      doubts.push_back(directory.path() + ": " + text);
    }
  }
  return doubts;
}

}  // namespace limn::query
