#pragma once

#include "sim/tile.h"

namespace limn::sim {

// Says why a tile has not finished.
Reason explain_tile(const Tile& tile);

}  // namespace limn::sim
