#pragma once

#include "query/steps/frames.h"
#include "query/timeline/searcher.h"

// Moves through one tile's steps as a debugger does, in both directions. It stops only in code
// whose source the trace has. These throw `Error`.
namespace limn::query {

enum class Stride : uint8_t {
  instruction,
  line,  // Into calls.
  over,  // To another line of the frame, or out of it.
  out,   // Out of the frame; backwards, to before it was called.
};

// A step, and which of its stack's frames is looked at. The innermost is 0.
struct Stop {
  uint64_t step = 0;
  size_t frame = 0;
};

// Returns the innermost frame that has a line and is not Limn's own; 0 if there is none.
size_t first_own_frame(std::span<const StackFrame> stack);

// Returns nothing if the trace has no step there. A frame that ends among steps that were left out
// ends at the next that the trace has.
std::optional<Stop> move_by(Run& run, TileId tile, Stop from, Stride stride, Direction direction);

// These return the tile's first step, or its last, that has a line of the user's; or else the first
// or the last of all. The tile must have steps.
uint64_t first_step_with_line(Run& run, TileId tile);
uint64_t last_step_with_line(Run& run, TileId tile);

}  // namespace limn::query
