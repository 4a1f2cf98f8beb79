#pragma once

#include <expected>
#include <optional>
#include <string>

#include "base/core/cursor.h"

// A store is a header and then blocks. It is only ever appended to, and each block needs only those
// before it, so any start of the file can be read. docs/trace-store.md describes the bytes.
namespace limn::trace {

constexpr uint32_t store_version = 3;

// Traces store these numbers.
enum class BlockKind : uint8_t { catalog = 1, chunk, end };

struct Block {
  BlockKind kind = BlockKind::end;
  Bytes head;
  Bytes packed_body;
};

struct FileHeader {
  uint32_t version = 0;
  std::string_view id;
};

// `id` ties the store to its run directory.
std::string file_header(std::string_view id);

// Returns the header, or what is wrong.
std::expected<FileHeader, std::string> read_file_header(Cursor& cursor);

void append_block(std::string& out, BlockKind kind, std::string_view head, std::string_view body);

// Returns nothing if the block is cut short or its head is corrupt.
std::optional<Block> read_block(Cursor& cursor);

// Returns nothing if the body is corrupt.
std::optional<std::string> unpack_body(Bytes packed);

}  // namespace limn::trace
