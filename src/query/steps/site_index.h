#pragma once

#include "query/memo.h"
#include "query/recent.h"
#include "trace/store/store.h"

namespace limn::query {

struct SiteCount {
  const trace::Site* site = nullptr;
  uint32_t count = 0;
  uint32_t least_depth = 0;  // The fewest calls that were open at any of those steps.
};

// Counts the sites of the chunk's steps. Throws `Error`.
std::vector<SiteCount> count_sites(const trace::Store& store, const trace::Chunk& chunk);

// Where a step is. Its depth counts the real calls that are open.
struct Position {
  const trace::Site* site = nullptr;
  size_t depth = 0;
  uint64_t step = 0;
};

// Which instructions each chunk has, so that a search can pass over the chunks without the one that
// it wants. It is made as it is asked for. Any thread may use it, and its calls throw `Error`.
class SiteIndex {
 public:
  // The store outlives it.
  explicit SiteIndex(const trace::Store& store) : store_(store) {}

  std::span<const SiteCount> of(const trace::Chunk& chunk);

  // Returns the position of each of the chunk's steps, in order.
  std::shared_ptr<const std::vector<Position>> positions_of(const trace::Chunk& chunk);

  // Reads those of the tile's chunks that are still to be read, on all cores.
  void prepare(const trace::TileTrace& tile);

  // Returns the sites that the tile has run, in the order of their first steps.
  std::span<const trace::Site* const> in_order_of_running(const trace::TileTrace& tile);

  // How often the tile has run each site, by its id.
  std::vector<uint64_t> counts_of(const trace::TileTrace& tile);

 private:
  const trace::Store& store_;
  Memo<const trace::Chunk*, std::vector<SiteCount>> chunks_;
  Memo<const trace::TileTrace*, std::vector<const trace::Site*>> orders_;
  Recent<const trace::Chunk*, std::vector<Position>> positions_{8};
};

}  // namespace limn::query
