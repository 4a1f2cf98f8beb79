#include "symbolize/index/format.h"

#include <bit>

#include "base/core/cursor.h"

namespace limn::symbolize::index {

// Four lanes keep the multiplier busy. Each step is one to one, so no change of a single word is
// missed by the lanes.
uint64_t hash_of(Bytes bytes) {
  const auto mix = [](uint64_t state, uint64_t word) {
    return std::rotl((state ^ word) * golden_ratio, 29);
  };
  std::array<uint64_t, 4> lanes = {1, 2, 3, 4};
  Cursor cursor(bytes, ByteOrder::little);
  while (cursor.remaining() >= sizeof lanes) {
    for (uint64_t& lane : lanes) {
      lane = mix(lane, cursor.u64());
    }
  }
  uint64_t hash = bytes.size();
  while (!cursor.at_end()) {
    hash = mix(hash, cursor.u8());
  }
  for (const uint64_t lane : lanes) {
    hash = mix(mix(hash, lane), lane >> 32);
  }
  return hash ^ (hash >> 32);
}

void seal(std::string& file) {
  std::string checksums;
  for (uint64_t start = 0; start < file.size(); start += page_size) {
    const uint32_t checksum =
        checksum_of(as_bytes(std::string_view(file).substr(start, page_size)));
    for (unsigned shift = 0; shift < 32; shift += 8) {
      checksums += static_cast<char>(checksum >> shift);
    }
  }
  file += checksums;
}

}  // namespace limn::symbolize::index
