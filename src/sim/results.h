#pragma once

#include "print/decoder.h"
#include "rundir/report.h"
#include "rundir/update.h"
#include "sim/machine.h"

namespace limn::sim {

struct Results {
  std::shared_ptr<const print::Decoded> prints;
  rundir::Report report;
};

// Throws `InputError` if the results could not be saved, so that no run is in vain.
void check_room_for_results(const rundir::Update& update);

Results collect_results(const Machine& machine, Machine::Halt halt, const Limits& limits);

// Puts them, and the final memory, in the place of an earlier run's. Throws `InputError`.
void save_results(const Machine& machine, const Results& results, rundir::Update& update);

}  // namespace limn::sim
