#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/core/cursor.h"
#include "trace/store/blocks.h"
#include "trace/store/site.h"

// A complete store ends with the places of its blocks, so that a question about one tile reads
// nothing of the others. docs/trace-store.md describes the bytes.
namespace limn::trace {

// What is known of a tile without reading its chunks' heads.
struct TileEntry {
  TileId tile;
  uint64_t step_count = 0;  // Without the steps that were left out.
  uint64_t last_time = 0;
  std::string chunk_offsets;  // For each chunk, its distance from the one before, in LEB128.
};

// What the index says of a block.
struct BlockNote {
  // Returns nothing for a block that is neither a part of the catalog nor a chunk.
  static std::optional<BlockNote> of(const Block& block);

  std::optional<TileId> tile;  // Only a chunk has one.
  uint64_t end_step = 0;
  uint64_t step_count = 0;
  uint64_t last_time = 0;
};

struct BlockIndex {
  // Blocks are added in the order of their offsets.
  void add(const BlockNote& note, uint64_t offset);

  // Returns the last bytes of a store that has `size` bytes before them.
  std::string end_of_store(uint64_t size) const;

  // Returns nothing if the file does not end in a sound index.
  static std::optional<BlockIndex> read(Bytes file);

  std::vector<uint64_t> catalog_offsets;
  std::map<TileId, TileEntry> tiles;

 private:
  std::map<TileId, uint64_t> last_offsets_;
};

}  // namespace limn::trace
