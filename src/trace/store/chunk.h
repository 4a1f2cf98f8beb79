#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/core/cursor.h"
#include "trace/store/site.h"

// A chunk is some steps of one tile. It starts with a checkpoint, so it can be read alone. Each
// stored value of each site is a column of its own, in which values rise evenly or repeat.
// docs/trace-store.md describes the bytes.
namespace limn::trace {

constexpr size_t max_chunk_steps = 1 << 15;
constexpr size_t max_chunk_size = size_t{256} << 20;

// This code in the column of sites says that the column of gaps has the next changes of state.
constexpr uint64_t gap_code = 0;

// A few ranges that cover all addresses that were touched, and perhaps some more.
class Footprint {
 public:
  static Footprint around(std::vector<Range> ranges);

  bool touches(Range range) const;
  std::span<const Range> ranges() const { return ranges_; }

  void append_to(std::string& out) const;
  static Footprint read(Cursor& cursor);

 private:
  std::vector<Range> ranges_;
};

// What a search needs to know to pass over a chunk. It is not compressed.
struct ChunkSummary {
  TileId tile;
  uint64_t first_step = 0;  // This and `end_step` take in the steps that are left out.
  uint64_t end_step = 0;
  uint64_t count = 0;       // How many steps the chunk has.
  uint64_t first_time = 0;  // The lowest time of any step.
  uint64_t last_time = 0;   // The highest time of any step.
  bool has_nan = false;     // A step writes, stores or sends a NaN.
  bool has_infinity = false;
  Footprint loads;
  Footprint stores;         // A store to an unknown address touches all memory.
  Footprint hidden_stores;  // The stores of the steps that are left out.

  // This has each site with its count of steps and its least depth, encoded as in a file. It is
  // empty if the steps are so few that it would add much to their size.
  std::string site_counts;

  void append_to(std::string& out) const;
  static ChunkSummary read(Cursor& cursor);

  // Reads only as far as the times.
  static ChunkSummary read_counts(Cursor& cursor);
};

}  // namespace limn::trace
