#pragma once

#include "query/session.h"

// How a run ended, and where to start looking. These functions throw `Error`.
namespace limn::query {

// Where a tile that did not finish has stopped.
struct TileEnding {
  const rundir::TileGroup* group = nullptr;
  std::string_view reason;    // The group's, with this tile's own address.
  bool is_last_step = false;  // The tile stopped at the last step that the trace has of it.
  std::optional<InstructionId> instruction;  // In the tile's first kernel.
  const rundir::Wait* wait = nullptr;
};

// Returns nothing if the tile has finished, or if there is no report.
std::optional<TileEnding> find_ending(Session& session, TileId tile);

// Returns how many instructions the tile has run, if the report or the trace tells.
std::optional<uint64_t> count_executed(Session& session, TileId tile);

// Returns the tile that failed, or else the first that has something to show. There must be a grid.
TileId first_tile(Session& session);

// Returns the step that stands for a tile's end: its last if it did not finish, and else its last
// that has a line.
uint64_t final_step(Session& session, TileId tile);

// Returns the index of the print that is nearest to a failure: the last of the tile that failed, or
// else of the last tile before it that has any. It is 0 if the run did not fail.
uint64_t print_at_failure(Session& session);

// Returns the innermost frame of a stopped tile that is not in Limn's own headers, or null.
const rundir::ReportFrame* find_own_frame(const rundir::TileGroup& group);

// Returns the text of a frame's line in the tile's kernel; empty if it is not known.
std::string_view quote_line(Session& session, TileId tile, const SourceLocation& frame);

// Says that the trace is cut, or that the results are not the latest run's; empty otherwise.
std::string describe_doubt(Session& session);

}  // namespace limn::query
