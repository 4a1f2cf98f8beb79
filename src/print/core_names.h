#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/json_writer.h"

namespace limn::print {

// How cores are shown: by number, or as the tiles of a grid. Lists of cores rise.
struct CoreNames {
  uint32_t grid_width = 0;

  bool are_tiles() const { return grid_width != 0; }

  std::string describe(std::span<const uint32_t> cores, size_t most_runs = SIZE_MAX) const;
  std::string describe(uint32_t core) const { return describe({&core, 1}); }

  // `core` and `tile`, or `cores` and `tiles`.
  void write_members(JsonWriter& json, uint32_t core) const;
  void write_members(JsonWriter& json, std::span<const uint32_t> cores) const;
};

}  // namespace limn::print
