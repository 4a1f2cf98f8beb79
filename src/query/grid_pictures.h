#pragma once

#include "query/picture.h"
#include "query/session.h"

// Pictures with a cell for each tile. These functions throw `Error`, also if there is no grid.
namespace limn::query {

// A tile has its first kernel's colour. Kernels beyond the legend's end share its last.
Picture picture_kernels(Session& session);
Picture picture_states(Session& session);
Picture picture_instruction_counts(Session& session);

enum WaitArrow : uint8_t { no_wait, to_north, to_east, to_south, to_west };

// Returns for each tile the `WaitArrow` to the neighbour that it waits for.
std::vector<uint8_t> list_wait_arrows(Session& session);

// Returns the indexes of the tiles that wait for each other in a cycle.
std::vector<uint32_t> list_tiles_in_cycles(Session& session);

}  // namespace limn::query
