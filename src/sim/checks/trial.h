#pragma once

#include "sim/tile.h"

namespace limn::sim {

// Optimised code has branches that the source does not: RISC-V picks one of two values by a branch,
// and the optimiser may test `x > 0` before the `has_x &&` that guards it. So a branch on an unset
// value is no fault yet. This tries both of its ways on copies of the tile, which is about to take
// it.
//
// Returns where they meet, if they soon do and have changed only registers and the stack.
std::optional<Join> try_both_ways(const Tile& tile);

}  // namespace limn::sim
