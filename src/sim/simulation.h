#pragma once

#include "sim/grid/machine.h"
#include "sim/report/summary.h"

namespace limn::sim {

struct Results {
  std::shared_ptr<const print::Decoded> prints;
  rundir::Report report;
};

// One run of a directory's build, with the other schedules that it is compared with. Every rank
// makes the same calls, and only the first gets results. They throw `Error`.
class Simulation {
 public:
  // The directory and the cluster outlive it. `trace` says what is recorded, if anything is.
  Simulation(const rundir::Directory& directory, Options options,
             const std::optional<TraceChoice>& trace, Cluster& cluster);

  // Runs it, and then the other schedules with the seeds that follow its own, until one gives
  // other results. A trace's blocks go to the file.
  Results run(Sink& trace_file, const ProgressListener& on_progress);

  // Writes the image of the memory that the run has left.
  void save_memory(Sink& out) const { machine_->save_memory(out); }

 private:
  Outcome run_on(Machine& machine, Sink& trace_file, const ProgressListener& on_progress) const;
  Outcome run_other(std::optional<uint64_t> jitter, const std::vector<uint32_t>& watched_tiles,
                    const ProgressListener& on_progress) const;
  void compare_schedules(const Outcome& own, rundir::Report& report,
                         const ProgressListener& on_progress) const;

  const rundir::Directory& directory_;
  Options options_;
  Cluster& cluster_;
  std::deque<Program> programs_;
  std::optional<TraceSites> sites_;
  std::optional<Machine> machine_;
};

}  // namespace limn::sim
