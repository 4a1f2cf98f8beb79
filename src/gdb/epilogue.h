#pragma once

#include "arch/gdb_target.h"
#include "query/steps/run.h"

namespace limn::gdb {

// To step back over a call, gdb takes one instruction back and unwinds, to see whether that has led
// into a callee. So where it cannot unwind from an epilogue, such a step must pass all of that.
//
// Returns how many steps before `step` are such an epilogue, with its return. Throws `Error`.
uint64_t count_epilogue_steps(query::Run& run, const arch::GdbTarget& target, query::TileId tile,
                              uint64_t step);

}  // namespace limn::gdb
