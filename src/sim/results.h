#pragma once

#include "rundir/update.h"
#include "sim/record/trace_file.h"
#include "sim/simulation.h"

// Puts a run's results and its trace into the run directory.
namespace limn::sim {

// Throws `Error` if the results could not be saved, so that no run is in vain.
void check_room_for_results(const rundir::Update& update);

// A trace that is being recorded. It can be read from the start, in case this program is killed: in
// the directory itself if that has no results to lose, and otherwise in its unfinished run.
class Recording {
 public:
  // `directory` is what `update` has staged. `variant` is what else decides what the trace holds.
  // Throws `Error`.
  Recording(const rundir::Directory& directory, const std::string& variant, rundir::Update& update);

  TraceFile& file() { return file_; }

  // Returns whether the directory has earlier results, which a run whose trace is not whole must
  // leave.
  bool is_kept_apart() const { return is_kept_apart_; }

  // Returns the manifest that lists the trace, which `update` can then commit.
  rundir::Manifest stage(const rundir::Update& update) const;

 private:
  std::string id_;
  TraceFile file_;
  rundir::Manifest manifest_;
  bool is_kept_apart_;
};

// Puts the results, the final memory and any trace in the place of an earlier run's. `directory` is
// what `update` had staged before the run. Throws `Error`.
void save_results(const rundir::Directory& directory, const Simulation& simulation,
                  const Results& results, const Recording* recording, rundir::Update& update);

}  // namespace limn::sim
