#pragma once

#include "print/decoder.h"
#include "rundir/report.h"
#include "sim/machine.h"

namespace limn::sim {

// Says how a run has ended, and where each tile is that did not finish.
rundir::Report summarize(const Machine& machine, Machine::Halt halt, const Limits& limits,
                         print::Records prints);

}  // namespace limn::sim
