#pragma once

#include <cstring>

#include "sim/tile.h"

// The code, constants, stack and data of a tile that has started.
namespace limn::sim {

inline bool holds(Range range, uint32_t address, uint32_t size) {
  return range.contains(address) && size <= range.end - address;
}

inline bool is_writable(const Tile& tile, uint32_t address, uint32_t size) {
  return holds(tile.program->file().writable.range, address, size);
}

// Returns where a writable address is in the tile's memory and in its shadow.
inline size_t offset_of(const Tile& tile, uint32_t address) {
  return address - tile.program->file().writable.start;
}

inline std::span<uint8_t> low_bytes_of(uint64_t& value, uint32_t size) {
  return {reinterpret_cast<uint8_t*>(&value), size};
}

// Reads up to 8 bytes. Returns nothing unless the tile has them all.
inline std::optional<uint64_t> read_memory(const Tile& tile, uint32_t address, uint32_t size) {
  const rundir::KernelFile::Part& fixed = tile.program->file().fixed;
  uint64_t value = 0;
  if (is_writable(tile, address, size)) {
    tile.memory->read(offset_of(tile, address), low_bytes_of(value, size));
  } else if (holds(fixed.range, address, size)) {
    std::memcpy(&value, &fixed.bytes[address - fixed.start], size);
  } else {
    return std::nullopt;
  }
  return value;
}

}  // namespace limn::sim
