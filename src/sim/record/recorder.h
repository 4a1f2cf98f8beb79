#pragma once

#include "sim/record/trace_sites.h"
#include "sim/tile.h"

namespace limn::sim {

// Records the steps of one region's tiles that the quick loop does not, and makes their chunks. A
// chunk ends after a fixed count of a tile's steps, so it is the same in every run.
class Recorder {
 public:
  // The sites outlive it.
  explicit Recorder(const TraceSites& sites) : sites_(sites) {}

  // From now on its chunks are left for the caller to compress, or no longer.
  void leave_compressing(bool leaves) { leaves_compressing_ = leaves; }
  std::vector<trace::EncodedChunk> take_chunks() { return std::exchange(chunks_, {}); }

  // Gives the tile its log, if it is one of those to record.
  void start(Tile& tile) const;

  static void note_task(Tile& tile, Address entry);

  // Records the tile's op, which has just written its register.
  void record(Tile& tile, std::optional<uint32_t> message_direction) const;

  // Returns the site that a tile needs for its last step; nothing unless it has faulted in one.
  std::optional<SiteKey> site_of_fault(const Tile& tile) const;

  void write_chunk(Tile& tile);

  // Writes all that the tile has left, and takes its log away.
  void finish(Tile& tile);

  // Returns the blocks of the chunks that were written since the last call.
  std::string take_blocks() { return std::exchange(blocks_, {}); }

 private:
  SiteKey key_of(const Tile& tile) const;
  void add_details(Tile& tile, const SiteKey& key) const;

  const TraceSites& sites_;
  trace::ChunkEncoder encoder_;
  bool leaves_compressing_ = false;
  std::vector<trace::EncodedChunk> chunks_;
  std::string blocks_;
};

}  // namespace limn::sim
