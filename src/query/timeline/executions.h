#pragma once

#include "query/timeline/line_sites.h"
#include "query/timeline/stepping.h"

// An *execution* of a line is what one pass of the loops around it does there, in one call. An
// optimiser mixes the instructions of several lines, so those of one execution need not be in a
// row. These throw `Error`.
namespace limn::query {

class Executions {
 public:
  // The run outlives it, and has steps of the tile.
  Executions(Run& run, TileId tile, std::string_view file, uint32_t line)
      : searcher_(run, tile), sites_(find_line_sites(run, tile, file, line)) {}

  // Returns the nearest step beyond `from` that starts one. Without `from`, it starts at an end.
  std::optional<uint64_t> find(std::optional<uint64_t> from, Direction direction);

  bool starts_at(const Position& position);

 private:
  using Wanted = FunctionRef<bool(const LineSite&)>;

  const LineSite* line_site_of(const trace::Site& site) const;
  std::optional<Position> find_in_call(const Position& from, Direction direction, Wanted wanted);
  std::optional<Position> find_beyond_inlined_call(const Position& from, Direction direction);
  bool goes_on_in_inlined_call(const Position& position);
  bool is_last_test_of_loop(const Position& position);

  Searcher searcher_;
  LineSites sites_;
};

// Returns the start of the next, or the previous, execution of a line, with the line's frame.
std::optional<Stop> find_execution(Run& run, TileId tile, uint64_t from, std::string_view file,
                                   uint32_t line, Direction direction);

struct LineStart {
  Stop stop;
  SourceLocation line;
};

// Returns all that `find_execution` can find in some of the tile's rows, in order.
std::vector<LineStart> list_line_starts(Run& run, TileId tile, Range rows);

}  // namespace limn::query
