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
    : Store(Cursor(file, ByteOrder::little), std::move(path), passed) {}

Store::Store(Cursor cursor, std::string path, Passed passed)
    : path_(std::move(path)), header_(take_header(cursor, path_)), catalog_(header_.version) {
  constexpr uint64_t passed_size = uint64_t{8} << 20;
  for (uint64_t offset = cursor.offset(); const std::optional<Block> block = read_block(cursor);
       offset = cursor.offset()) {
    bool is_sound = true;
    if (block->kind == BlockKind::catalog) {
      const std::optional<std::string> news = unpack_body(block->packed_body);
      is_sound = news && catalog_.read_news(as_bytes(*news));
    } else if (block->kind == BlockKind::chunk) {
      is_sound = add_chunk(block->head, block->packed_body);
    }
    if (!is_sound) {
      throw Error(fmt::format("{}+{}: this block is corrupt", path_, to_hex(offset)));
    }
    is_complete_ = block->kind == BlockKind::end;
    if (offset / passed_size != cursor.offset() / passed_size) {
      passed();
    }
  }
}

bool Store::add_chunk(Bytes head, Bytes packed_body) {
  Cursor cursor(head, ByteOrder::little);
  Chunk chunk{.summary = ChunkSummary::read(cursor), .packed_body = packed_body};
  TileTrace& trace = tiles_[chunk.summary.tile];
  const bool follows = chunk.summary.first_step == (trace.chunks.empty() ? 0 : trace.end_step());
  trace.chunks.push_back(std::move(chunk));
  return follows && !cursor.failed();
}

void Store::mend_calls(bool is_imported) {
  if (header_.version != 1) {
    return;
  }
  for (auto& [tile, trace] : tiles_) {
    mend_old_calls(*this, is_imported, trace, mended_calls_);
  }
}

void Store::check_has_all_calls(TileId tile, uint64_t step) const {
  const std::optional<uint64_t> first = tiles_.at(tile).first_step_with_lost_calls;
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
