#pragma once

#include <deque>

#include "print/decoder.h"
#include "rundir/report.h"
#include "sim/options.h"
#include "sim/program.h"

namespace limn::sim {

// A schedule that has been run, as the first rank sees it.
struct Outcome {
  // Returns false if a limit or a signal has stopped it.
  bool is_complete() const { return halt == Halt::nothing_ready && progress.tiles_at_limit == 0; }
  const Program& program_on(uint32_t tile) const { return programs[grid.kernel_on(tile)]; }

  const rundir::Grid& grid;
  const std::deque<Program>& programs;
  Halt halt = Halt::nothing_ready;
  Progress progress;
  std::string ends;  // `TileEnds` reads them.
};

print::Snapshot gather_prints(const Outcome& outcome);

// Says how a run has ended, and where each tile is that did not finish.
rundir::Report summarize(const Outcome& outcome, const Options& options, print::Records prints);

}  // namespace limn::sim
