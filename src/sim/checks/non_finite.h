#pragma once

#include "sim/tile.h"

// Stops a tile when it makes a NaN or an infinity from finite numbers. A maths function counts as
// one operation, since it may use such values on its way to a finite result, and may return them
// without any arithmetic. The tile has its `maths_call`, and a call that returns false has stopped
// it.
namespace limn::sim {

// Call this before the result is written.
bool admits_float_result(Tile& tile, const Op& op, uint64_t result);

// Call this before the op jumps.
bool admits_maths_jump(Tile& tile, const Op& op, uint32_t target, StackReader& stacks);

}  // namespace limn::sim
