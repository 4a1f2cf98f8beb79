#pragma once

#include "query/session.h"

namespace limn::query {

// Where a tile is left when its steps are over. Mostly that is just before its last one, since
// nothing tells where that went.
struct TileEnd {
  uint64_t step = 0;
  uint64_t time = 0;
  bool is_fault = false;  // The run's report says that it has faulted there.

  // A tile may stop at an instruction that is no step, such as a receive that never gets its word.
  // Then this is that one's address, and `step` is one more than the last that the trace has.
  std::optional<Address> address;
};

// The trace has steps of the tile. Throws `Error`.
TileEnd find_tile_end(Session& session, TileId tile);

// Returns the tiles that have faulted, as far as the run's report tells.
std::vector<TileId> list_faulted_tiles(Session& session);

}  // namespace limn::query
