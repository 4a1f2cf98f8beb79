#pragma once

#include "sim/grid/fabric.h"

// What is at the addresses outside a tile's memory. include/limn/device/tile.h has them.
namespace limn::sim {

// Returns the direction of the link that is accessed. It is `direction_count` for a wrong one.
inline std::optional<uint32_t> link_at(uint32_t address, const Op& op) {
  const uint32_t direction = std::rotr(address - LIMN_DETAIL_PORT_LINKS, 2);
  return may_be_message(op) && direction <= direction_count ? std::optional(direction)
                                                            : std::nullopt;
}

// Returns where in the print buffer the access is.
std::optional<uint32_t> print_offset_of(const Fabric& fabric, uint32_t address, uint32_t size);

std::optional<Tasks::Change> task_change_at(uint32_t address, uint32_t size);

// Reads the print buffer, or a fact such as the tile's place.
std::optional<uint64_t> read_port(Tile& tile, Fabric& fabric, uint32_t address, uint32_t size);

}  // namespace limn::sim
