#pragma once

#include "query/steps/run.h"

namespace limn::query {

struct ProfileRow {
  TileId tile;              // By tile; and by line, one that runs it.
  SourceLocation place;     // The function, the line, or the line of the call.
  std::string_view callee;  // By inlined call.
  std::string_view text;    // By line.
  uint64_t count = 0;       // With the code that is inlined there.
  uint64_t own_count = 0;   // Without it.
};

// Counts of instructions. Each list has the highest first.
struct Profile {
  uint64_t total = 0;
  std::vector<ProfileRow> tiles;
  std::vector<ProfileRow> functions;
  std::vector<ProfileRow> lines;
  std::vector<ProfileRow> inlined_calls;
};

Profile profile_of(Run& run, std::span<const TileId> tiles);

}  // namespace limn::query
