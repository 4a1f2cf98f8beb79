#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "trace/store/block_index.h"
#include "trace/store/call_stack.h"
#include "trace/store/catalog.h"
#include "trace/store/chunk.h"

namespace limn::trace {

struct Chunk {
  ChunkSummary summary;
  Bytes packed_body;
  // The innermost call of the checkpoint's stack, if the one in the body is wrong.
  std::optional<const LinkedCall*> true_calls;
};

// One tile's chunks, which follow each other without a gap from step 0 on.
struct TileTrace {
  std::vector<Chunk> chunks;
  std::optional<uint64_t> first_step_with_lost_calls;

  uint64_t end_step() const { return chunks.back().summary.end_step; }

  // Returns the count of steps, without those that were left out.
  uint64_t step_count() const;

  // Returns the index of the chunk that has `step`, or the count of chunks if it is past the end.
  size_t chunk_of(uint64_t step) const;
};

// A stored trace, for reading. Opening it reads the catalog, and a tile's chunks' summaries are
// read when they are first needed. Any thread may ask it.
class Store {
 public:
  // It is called after every few megabytes of the file, so that their pages can be let go.
  using Passed = std::function<void()>;

  // `file` outlives the store. Throws `Error`, which starts with `path`.
  Store(Bytes file, std::string path, Passed passed = [] {});

  // Makes the call stacks of a version 1 file right, where its steps allow that.
  void mend_calls(bool is_imported);

  // Throws `Error` if the step's stack has lost calls that could not be mended.
  void check_has_all_calls(TileId tile, uint64_t step) const;

  std::string_view id() const { return header_.id; }
  const Catalog& catalog() const { return catalog_; }
  const std::map<TileId, TileEntry>& tiles() const { return index_.tiles; }

  // Returns null for a tile that has no chunks. Throws `Error`.
  const TileTrace* trace_of(TileId tile) const;

  // A store is incomplete if its writer was killed or ran out of space, or the file is damaged from
  // some place on.
  bool is_complete() const { return is_complete_; }

  std::string unpack(const Chunk& chunk) const;
  [[noreturn]] void refuse(const Chunk& chunk) const;
  [[noreturn]] void refuse_calls(TileId tile, uint64_t step) const;

 private:
  Store(Bytes file, Cursor cursor, std::string path, Passed passed);

  void make_index(Cursor cursor);
  Block block_at(uint64_t offset, BlockKind kind) const;
  TileTrace read_chunks(const TileEntry& entry) const;
  [[noreturn]] void refuse_block(uint64_t offset) const;

  Bytes file_;
  std::string path_;
  Passed passed_;
  FileHeader header_;
  Catalog catalog_;
  BlockIndex index_;
  mutable std::mutex mutex_;
  mutable std::map<TileId, TileTrace> traces_;
  mutable uint64_t blocks_read_ = 0;
  std::deque<LinkedCall> mended_calls_;
  bool is_complete_ = false;
};

}  // namespace limn::trace
