#pragma once

#include "query/timeline/stepping.h"

namespace limn::query {

// A function, as it is reached through one chain of calls.
struct CallNode {
  std::string function;  // An unknown one is called after the address of its call.
  bool is_inlined = false;
  size_t depth = 0;
  uint64_t count = 0;      // Its instructions, with those of what it calls.
  uint64_t own_count = 0;  // Without those.

  // Where it first runs, on the first tile that runs it.
  TileId tile;
  Stop first;
};

// Returns what a flame graph shows, with inlined calls as calls. Each node is followed by those
// within it, and of its callees the one with the most instructions comes first. A node with under
// a ten-thousandth of all instructions is left out. Throws `Error`.
std::vector<CallNode> count_calls(Run& run, std::span<const TileId> tiles);

}  // namespace limn::query
