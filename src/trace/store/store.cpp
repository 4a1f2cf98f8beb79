#include "trace/store/store.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/error.h"
#include "base/host/text.h"
#include "trace/store/blocks.h"
#include "trace/store/old_calls.h"

namespace limn::trace {
namespace {

FileHeader take_header(Cursor& cursor, const std::string& path) {
  const auto header = read_file_header(cursor);
  if (!header) {
    throw Error(path, header.error());
  }
  return *header;
}

}  // namespace

uint64_t TileTrace::step_count() const {
  uint64_t count = 0;
  for (const Chunk& chunk : chunks) {
    count += chunk.summary.count;
  }
  return count;
}

size_t TileTrace::chunk_of(uint64_t step) const {
  const auto end_of = [](const Chunk& chunk) { return chunk.summary.end_step; };
  return std::ranges::upper_bound(chunks, step, {}, end_of) - chunks.begin();
}

Store::Store(Bytes file, std::string path, Passed passed)
    : Store(file, Cursor(file, ByteOrder::little), std::move(path), std::move(passed)) {}

Store::Store(Bytes file, Cursor cursor, std::string path, Passed passed)
    : file_(file),
      path_(std::move(path)),
      passed_(std::move(passed)),
      header_(take_header(cursor, path_)),
      catalog_(header_.version) {
  if (std::optional<BlockIndex> index = BlockIndex::read(file)) {
    index_ = std::move(*index);
    is_complete_ = true;
  } else {
    make_index(cursor);
  }
  for (const uint64_t offset : index_.catalog_offsets) {
    const std::optional<std::string> news =
        unpack_body(block_at(offset, BlockKind::catalog).packed_body);
    if (!news || !catalog_.read_news(as_bytes(*news))) {
      refuse_block(offset);
    }
  }
}

// A store that was cut, or is older than version 3, has no index of its own.
void Store::make_index(Cursor cursor) {
  constexpr uint64_t passed_size = uint64_t{8} << 20;
  for (uint64_t offset = cursor.offset(); const std::optional<Block> block = read_block(cursor);
       offset = cursor.offset()) {
    if (const std::optional<BlockNote> note = BlockNote::of(*block)) {
      index_.add(*note, offset);
    }
    is_complete_ = block->kind == BlockKind::end;
    if (offset / passed_size != cursor.offset() / passed_size) {
      passed_();
    }
  }
}

Block Store::block_at(uint64_t offset, BlockKind kind) const {
  Cursor cursor(file_, ByteOrder::little, std::min<uint64_t>(offset, file_.size()));
  const std::optional<Block> block = read_block(cursor);
  if (!block || block->kind != kind) {
    refuse_block(offset);
  }
  return *block;
}

// Each head that is read brings in the pages around it too.
TileTrace Store::read_chunks(const TileEntry& entry) const {
  constexpr uint64_t passed_blocks = 256;
  TileTrace trace;
  uint64_t offset = 0;
  for (Cursor offsets(as_bytes(entry.chunk_offsets), ByteOrder::little); !offsets.at_end();) {
    offset += offsets.uleb();
    const Block block = block_at(offset, BlockKind::chunk);
    Cursor head(block.head, ByteOrder::little);
    Chunk chunk{.summary = ChunkSummary::read(head), .packed_body = block.packed_body};
    if (offsets.failed() || head.failed() || chunk.summary.tile != entry.tile ||
        chunk.summary.first_step != (trace.chunks.empty() ? 0 : trace.end_step())) {
      refuse_block(offset);
    }
    trace.chunks.push_back(std::move(chunk));
    if (++blocks_read_ % passed_blocks == 0) {
      passed_();
    }
  }
  if (trace.step_count() != entry.step_count) {
    refuse_block(offset);
  }
  return trace;
}

const TileTrace* Store::trace_of(TileId tile) const {
  const std::scoped_lock lock(mutex_);
  if (const auto known = traces_.find(tile); known != traces_.end()) {
    return &known->second;
  }
  const auto entry = tiles().find(tile);
  return entry != tiles().end() ? &traces_.emplace(tile, read_chunks(entry->second)).first->second
                                : nullptr;
}

void Store::mend_calls(bool is_imported) {
  if (header_.version != 1) {
    return;
  }
  for (const auto& [tile, entry] : tiles()) {
    mend_old_calls(*this, is_imported, traces_[tile] = read_chunks(entry), mended_calls_);
  }
}

void Store::refuse_block(uint64_t offset) const {
  throw Error(fmt::format("{}+{}: this block is corrupt", path_, to_hex(offset)));
}

void Store::check_has_all_calls(TileId tile, uint64_t step) const {
  const std::optional<uint64_t> first = trace_of(tile)->first_step_with_lost_calls;
  if (first && step >= *first) {
    throw Error(
        path_,
        fmt::format(
            "frames are missing from step {} of tile {} on: format version 1 kept only 4,096 "
            "calls, and this trace lacks steps that would tell the rest; make the trace again",
            *first, tile.rect().describe()));
  }
}

std::string Store::unpack(const Chunk& chunk) const {
  std::optional<std::string> body = unpack_body(chunk.packed_body);
  if (!body) {
    refuse(chunk);
  }
  return std::move(*body);
}

void Store::refuse_calls(TileId tile, uint64_t step) const {
  throw Error(path_, fmt::format("the call stack at step {} of tile {} is corrupt", step,
                                 tile.rect().describe()));
}

void Store::refuse(const Chunk& chunk) const {
  throw Error(path_, fmt::format("steps {} to {} of tile {} are corrupt", chunk.summary.first_step,
                                 chunk.summary.end_step - 1, chunk.summary.tile.rect().describe()));
}

}  // namespace limn::trace
