#pragma once

#include <span>

#include "rundir/report.h"

namespace limn::rundir {

// Each waiting tile waits for one other. Following those waits leads to a cause: a cycle, or a wait
// for a tile that does not wait.
struct WaitCause {
  std::vector<Wait> waits;   // The cycle in its order, or the one wait.
  std::vector<Wait> behind;  // Those that lead here, by tile.
};

// `waits` are ordered by tile. Cycles come first.
std::vector<WaitCause> find_causes(std::span<const Wait> waits);

}  // namespace limn::rundir
