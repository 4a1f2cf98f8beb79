#pragma once

#include <string>
#include <vector>

#include "base/host/tiles.h"

namespace limn::sim {

// The tiles and the functions to record. An empty list chooses all.
struct TraceChoice {
  std::vector<TileRect> tiles;
  std::vector<std::string> functions;
};

}  // namespace limn::sim
