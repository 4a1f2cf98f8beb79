#pragma once

#include "summary/loops/replay/history.h"

namespace limn::summary::loops {

// A region around a Fortran array statement or `do concurrent` has all that the statement does, and
// that may be several loops and more.
struct WholeStatement {
  LoopRun run;  // It is like the first of the loops, but has all the statement's events.
  bool can_be_region = true;
};

// The loops are the statement's own, in order.
WholeStatement find_statement_around(const Program& program, const History& history,
                                     std::span<const LoopRun* const> loops);

}  // namespace limn::summary::loops
