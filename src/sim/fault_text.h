#pragma once

#include "sim/machine.h"

namespace limn::sim {

// Why a tile has not finished.
struct Reason {
  std::string text;
  std::string kind;  // The text without what differs between tiles that fail in the same way.
};

// `failed_assert` is what the tile has printed about one; empty if nothing.
Reason explain_tile(const Machine& machine, const Tile& tile, const std::string& failed_assert);

}  // namespace limn::sim
