#include "trace/store/blocks.h"

#include <fmt/format.h>
#include <zstd.h>

#include <memory>

#include "rundir/hash.h"
#include "trace/store/chunk.h"
#include "trace/store/numbers.h"

namespace limn::trace {
namespace {

constexpr std::string_view magic = "LIMNTRAC";
constexpr int compression_level = 1;

void append_word(std::string& out, uint32_t word) {
  out += text_of<uint32_t>({&word, 1});
}

ZSTD_CCtx* compressor() {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  if (context == nullptr) {
    throw std::bad_alloc();
  }
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, compression_level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  return context.get();
}

std::string pack(std::string_view body) {
  std::string packed(ZSTD_compressBound(body.size()), '\0');
  const size_t size =
      ZSTD_compress2(compressor(), packed.data(), packed.size(), body.data(), body.size());
  if (ZSTD_isError(size) != 0) {
    throw std::bad_alloc();
  }
  packed.resize(size);
  return packed;
}

}  // namespace

std::string file_header(std::string_view id) {
  std::string header(magic);
  append_word(header, store_version);
  append_number(header, id.size());
  return header.append(id);
}

std::expected<FileHeader, std::string> read_file_header(Cursor& cursor) {
  if (as_text(cursor.bytes(magic.size())) != magic) {
    return std::unexpected("is not a trace of Limn's");
  }
  const uint32_t version = cursor.u32();
  if (!cursor.failed() && (version == 0 || version > store_version)) {
    return std::unexpected(
        fmt::format("format version {}; this Limn reads versions 1 to 3", version));
  }
  const std::string_view id = as_text(cursor.bytes(cursor.uleb()));
  if (cursor.failed()) {
    return std::unexpected("is cut short within its header");
  }
  return FileHeader{.version = version, .id = id};
}

void append_block(std::string& out, BlockKind kind, std::string_view head, std::string_view body) {
  const std::string packed = pack(body);
  std::string start(1, static_cast<char>(kind));
  append_number(start, packed.size());
  append_number(start, head.size());
  start += head;
  append_word(start, rundir::hash_bytes(as_bytes(start)));
  out.append(start).append(packed);
}

std::optional<Block> read_block(Cursor& cursor) {
  Cursor start = cursor;
  Block block{.kind = static_cast<BlockKind>(cursor.u8())};
  const uint64_t body_size = cursor.uleb();
  block.head = cursor.bytes(cursor.uleb());
  const auto check =
      static_cast<uint32_t>(rundir::hash_bytes(start.bytes(cursor.offset() - start.offset())));
  const bool is_sound = cursor.u32() == check;
  block.packed_body = cursor.bytes(body_size);
  return is_sound && !cursor.failed() ? std::optional(block) : std::nullopt;
}

std::optional<std::string> unpack_body(Bytes packed) {
  const uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > max_chunk_size) {
    return std::nullopt;
  }
  std::string body(size, '\0');
  const bool is_whole = ZSTD_decompress(body.data(), size, packed.data(), packed.size()) == size;
  return is_whole ? std::optional(std::move(body)) : std::nullopt;
}

}  // namespace limn::trace
