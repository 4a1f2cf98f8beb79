#pragma once

#include "query/waits/waits.h"

namespace limn::query {

// Some steps in a row of one tile, none of which but the first had to wait.
struct PathSegment {
  TileId tile;
  Range steps;
  uint64_t first_time = 0;
  uint64_t last_time = 0;
  // What its first step waited for, which the segment before it gave. The first has none.
  std::optional<WaitKind> cause;
  SourceLocation first_place;
  SourceLocation last_place;
};

// Some of the path's time, and where it goes.
struct PathShare {
  TileId tile;           // By tile.
  SourceLocation place;  // By line.
  std::string_view text;
  uint64_t time = 0;
};

// The chain of work and messages that ends with the run's last step. Only what is on it can make
// the run shorter.
struct CriticalPath {
  uint64_t length = 0;
  uint64_t work = 0;                  // The rest of its length is spent by words on their way.
  std::vector<PathSegment> segments;  // In the order of time.
  std::vector<PathShare> tiles;       // These two have the most time first.
  std::vector<PathShare> lines;
  std::string doubt;  // Why it stops before the run's start, if it does.
};

// Throws `Error`.
CriticalPath find_critical_path(Run& run);

}  // namespace limn::query
