#include "trace/store/block_index.h"

#include <algorithm>
#include <utility>

#include "trace/store/chunk.h"
#include "trace/store/numbers.h"

namespace limn::trace {

std::optional<BlockNote> BlockNote::of(const Block& block) {
  if (block.kind != BlockKind::chunk) {
    return block.kind == BlockKind::catalog ? std::optional(BlockNote()) : std::nullopt;
  }
  Cursor head(block.head, ByteOrder::little);
  const ChunkSummary summary = ChunkSummary::read_counts(head);
  return BlockNote{.tile = summary.tile,
                   .end_step = summary.end_step,
                   .step_count = summary.count,
                   .last_time = summary.last_time};
}

void BlockIndex::add(const BlockNote& note, uint64_t offset) {
  if (!note.tile) {
    catalog_offsets.push_back(offset);
    return;
  }
  TileEntry& entry = tiles[*note.tile];
  entry.tile = *note.tile;
  entry.step_count += note.step_count;
  entry.last_time = std::max(entry.last_time, note.last_time);
  append_number(entry.chunk_offsets, offset - std::exchange(last_offsets_[entry.tile], offset));
}

std::string BlockIndex::end_of_store(uint64_t size) const {
  std::string body;
  append_number(body, catalog_offsets.size());
  for (const uint64_t offset : catalog_offsets) {
    append_number(body, offset);
  }
  for (const auto& [tile, entry] : tiles) {
    for (const uint64_t number : {uint64_t{tile.packed()}, entry.step_count, entry.last_time,
                                  uint64_t{entry.chunk_offsets.size()}}) {
      append_number(body, number);
    }
    body += entry.chunk_offsets;
  }
  std::string end;
  append_block(end, BlockKind::end, "", body);
  return end.append(text_of<uint64_t>({&size, 1}));
}

std::optional<BlockIndex> BlockIndex::read(Bytes file) {
  if (file.size() < sizeof(uint64_t)) {
    return std::nullopt;
  }
  const Bytes blocks = file.first(file.size() - sizeof(uint64_t));
  const uint64_t offset = Cursor(file, ByteOrder::little, blocks.size()).u64();
  Cursor end(blocks, ByteOrder::little, std::min<uint64_t>(offset, blocks.size()));
  const std::optional<Block> block = read_block(end);
  const bool is_last = block && block->kind == BlockKind::end && end.at_end();
  const std::optional<std::string> body = is_last ? unpack_body(block->packed_body) : std::nullopt;
  if (!body) {
    return std::nullopt;
  }
  Cursor cursor(as_bytes(*body), ByteOrder::little);
  BlockIndex index;
  index.catalog_offsets.resize(read_number(cursor, cursor.remaining()));
  for (uint64_t& each : index.catalog_offsets) {
    each = cursor.uleb();
  }
  while (!cursor.at_end() && !cursor.failed()) {
    TileEntry entry{.tile = TileId::of(read_number(cursor, UINT32_MAX)),
                    .step_count = cursor.uleb(),
                    .last_time = cursor.uleb(),
                    .chunk_offsets = std::string(as_text(cursor.bytes(cursor.uleb())))};
    if (entry.chunk_offsets.empty()) {
      cursor.fail();
    }
    const TileId tile = entry.tile;
    index.tiles.emplace_hint(index.tiles.end(), tile, std::move(entry));
  }
  return cursor.failed() ? std::nullopt : std::optional(std::move(index));
}

}  // namespace limn::trace
