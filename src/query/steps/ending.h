#pragma once

#include <string>
#include <vector>

#include "rundir/directory.h"
#include "rundir/report.h"

namespace limn::query {

// Tells how a run ended, for those who read its memory or its trace.
class RunEnding {
 public:
  // `is_trace_cut` says that the data is a trace whose last part is missing.
  explicit RunEnding(const rundir::Directory& directory, bool is_trace_cut = false);

  // Returns `cut`, or the report's name for the ending. It is empty where nothing tells the ending.
  std::string_view name() const;

  // Says why the final memory is not that of a finished run; empty if it is.
  std::string describe_memory() const;

  // Says why the trace ends before the program would have; empty if it does not.
  std::string describe_trace() const;

  // Returns whether the tile may have gone on after its last step.
  bool is_cut(uint32_t tile) const;

  // Returns whether the tile did nothing from its last step up to the end of the run.
  bool was_waiting(uint32_t tile) const;

 private:
  bool is_trace_cut_;
  std::optional<rundir::Ending> ending_;
  std::string summary_;
  std::string why_unknown_;
  std::vector<rundir::TileState> states_;  // By tile; empty unless some were still running.
};

// Returns the warnings for a reader of a directory's results: `ending` unless it is empty, and that
// they are not the latest run's. Each starts with the directory's path.
std::vector<std::string> list_doubts(const rundir::Directory& directory, const std::string& ending);

}  // namespace limn::query
