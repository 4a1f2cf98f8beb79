#include "object/decompressor.h"

namespace limn::object {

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
  return decompressors;
}

}  // namespace limn::object
