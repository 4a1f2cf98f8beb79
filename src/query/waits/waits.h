#pragma once

#include "query/steps/run.h"

namespace limn::query {

// Why a tile stood still before one of its steps.
enum class WaitKind : uint8_t {
  receive,  // The word had not arrived.
  send,     // The queue was full.
  idle,     // It had nothing to run, until a word came for a handler.
};

struct WaitRow {
  TileId tile;
  WaitKind kind = WaitKind::receive;
  std::optional<TileId> peer;
  SourceLocation place;  // The user's own line, outside Limn's headers.
  uint64_t time = 0;
  uint64_t count = 0;
};

struct WaitProfile {
  uint64_t total = 0;
  std::vector<WaitRow> rows;  // The longest comes first.
};

// Returns how long the tile stood still between two of its steps, which need not be neighbours.
inline uint64_t wait_between(uint64_t earlier_number, uint64_t earlier_time, const Step& step) {
  const uint64_t ready = earlier_time + (step.number - earlier_number);
  return step.time - std::min(step.time, ready);
}

// Returns the step's message, or null.
const trace::Use* message_of(const Step& step);

WaitKind kind_of_wait(const trace::Use& message);

// Returns the innermost frame outside Limn's own headers, looking into the open calls if need be.
SourceLocation own_place_of(const Step& step, const trace::CallStack& calls);

// In an import only a step with a message counts, since any instruction may take several cycles.
// Throws `Error`.
WaitProfile profile_waits(const Run& run, std::span<const TileId> tiles);

}  // namespace limn::query
