#include "sim/core/ports.h"

#include "sim/tile_memory.h"

namespace limn::sim {
namespace {

std::optional<uint32_t> fact_at(const Tile& tile, const rundir::GridSettings& grid,
                                uint32_t address) {
  switch (address) {
    case LIMN_DETAIL_PORT_X:
      return tile.index % grid.width;
    case LIMN_DETAIL_PORT_Y:
      return tile.index / grid.width;
    case LIMN_DETAIL_PORT_WIDTH:
      return grid.width;
    case LIMN_DETAIL_PORT_HEIGHT:
      return grid.height;
    case LIMN_DETAIL_PORT_NEIGHBOURS:
      return tile.neighbours;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<uint32_t> print_offset_of(const Fabric& fabric, uint32_t address, uint32_t size) {
  const uint32_t offset = address - LIMN_DETAIL_TILE_OUTPUT;
  return holds({.end = fabric.print_buffer_size()}, offset, size) ? std::optional(offset)
                                                                  : std::nullopt;
}

std::optional<Tasks::Change> task_change_at(uint32_t address, uint32_t size) {
  switch (size == sizeof(uint32_t) ? address : 0) {
    case LIMN_DETAIL_PORT_ACTIVATE:
      return Tasks::Change::activate;
    case LIMN_DETAIL_PORT_BLOCK:
      return Tasks::Change::block;
    case LIMN_DETAIL_PORT_UNBLOCK:
      return Tasks::Change::unblock;
    default:
      return std::nullopt;
  }
}

// The compiler may load just the part of a fact that the kernel uses.
std::optional<uint64_t> read_port(Tile& tile, Fabric& fabric, uint32_t address, uint32_t size) {
  uint64_t value = 0;
  if (const std::optional<uint32_t> offset = print_offset_of(fabric, address, size)) {
    fabric.prints_of(tile).read(*offset, low_bytes_of(value, size));
    return value;
  }
  const uint32_t first = address % sizeof(uint32_t);
  const std::optional<uint32_t> fact = fact_at(tile, fabric.settings(), address - first);
  if (!fact || first + size > sizeof(uint32_t)) {
    return std::nullopt;
  }
  return trace::low_bytes(*fact >> (8 * first), size);
}

}  // namespace limn::sim
