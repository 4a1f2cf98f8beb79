#pragma once

#include "sim/tile.h"

namespace limn::sim {

// Runs up to `count` of a ready tile's instructions, for which its log has room. It stops before
// the first that is not plain: one that leaves the tile's memory or takes a new page of it, one
// with an unusual float, and one that a check must look at. `Core` has what those mean.
void run_quickly(Tile& tile, uint32_t count);

}  // namespace limn::sim
