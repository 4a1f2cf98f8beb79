#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/json/writer.h"

namespace limn::print {

// How cores are shown: by number, as the tiles of a grid, or with a launch's programs. Lists of
// cores rise.
struct CoreNames {
  // `alone` has no cores to tell of. `on_both` gives each program two cores, the cube core first.
  enum class Programs : uint8_t { none, alone, unsplit, on_cube, on_vector, on_both };

  uint32_t grid_width = 0;
  Programs programs = Programs::none;

  bool are_tiles() const { return grid_width != 0; }

  std::string describe(std::span<const uint32_t> cores, size_t most_runs = SIZE_MAX) const;
  std::string describe(uint32_t core) const { return describe({&core, 1}); }

  // `core`, with `tile` or with `program` and `core_type`; or `cores` and `tiles`.
  void write_members(JsonWriter& json, uint32_t core) const;
  void write_members(JsonWriter& json, std::span<const uint32_t> cores) const;
};

}  // namespace limn::print
