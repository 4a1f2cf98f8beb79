#include "object/decompressor.h"

namespace limn::object {

Expected<void> advance(Decompressor& decompressor, uint64_t size,
                       Decompressor::Progress& progress) {
  const Expected<Decompressor::Progress> now = decompressor.advance(piece_size);
  if (!now) {
    return std::unexpected(now.error());
  }
  const bool is_stuck = now->consumed == progress.consumed && now->produced == progress.produced;
  progress = *now;
  if (progress.finished ? progress.produced != size : is_stuck) {
    return fail("corrupt: the compressed data does not hold the ", size, " bytes that it claims");
  }
  return {};
}

Expected<Decompressor*> Decompressors::start(Compression compression, Arena& arena, Bytes input,
                                             std::span<uint8_t> output) const {
  StartDecompressor starter = zlib;
  std::string_view name = "zlib";
  if (compression == Compression::zstd) {
    starter = zstd;
    name = "zstd";
  } else if (compression == Compression::xz) {
    starter = xz;
    name = "xz";
  } else if (compression == Compression::lz4) {
    starter = lz4;
    name = "LZ4";
  }
  if (starter == nullptr) {
    return fail("compressed with ", name, ", which this build of Limn lacks");
  }
  Decompressor* decompressor = starter(arena, input, output);
  if (decompressor == nullptr) {
    return out_of_memory();
  }
  return decompressor;
}

Decompressors built_in_decompressors() {
  Decompressors decompressors;
#ifdef LIMN_HAVE_ZLIB
  decompressors.zlib = start_zlib;
#endif
#ifdef LIMN_HAVE_ZSTD
  decompressors.zstd = start_zstd;
#endif
#ifdef LIMN_HAVE_XZ
  decompressors.xz = start_xz;
#endif
#ifdef LIMN_HAVE_LZ4
  decompressors.lz4 = start_lz4;
#endif
  return decompressors;
}

}  // namespace limn::object
