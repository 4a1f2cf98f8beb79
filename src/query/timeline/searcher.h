#pragma once

#include "query/steps/run.h"

namespace limn::query {

enum class Direction : uint8_t { forward, backward };

// Returns the site's frames without the inner ones of Limn's own device headers, whose code counts
// as the line that uses it.
std::span<const SourceLocation> own_frames(const trace::Site& site);

bool has_line(const trace::Site& site);

// Finds one tile's steps by their sites and depths, and passes over the chunks that have none such.
// Its calls throw `Error`.
class Searcher {
 public:
  // If it holds for a site at some depth, it must also hold at all lesser depths, or at the
  // greatest.
  using Test = FunctionRef<bool(const trace::Site& site, size_t depth)>;

  // The run outlives it, and has steps of the tile.
  Searcher(Run& run, TileId tile) : run_(run), trace_(*run.trace_of(tile)) {}

  // Returns the nearest step beyond `from` that passes. Without `from`, it starts at an end.
  std::optional<Position> find(std::optional<uint64_t> from, Direction direction, Test test);

  // Returns the nearest step beyond `from` that the trace has.
  std::optional<Position> find_any(std::optional<uint64_t> from, Direction direction);

 private:
  std::optional<Position> find_in(const trace::Chunk& chunk, Range steps, bool is_forward,
                                  Test test);

  Run& run_;
  const trace::TileTrace& trace_;
};

inline std::optional<uint64_t> step_of(const std::optional<Position>& position) {
  return position ? std::optional(position->step) : std::nullopt;
}

}  // namespace limn::query
