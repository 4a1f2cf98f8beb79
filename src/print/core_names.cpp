#include "print/core_names.h"

#include "base/number_set.h"
#include "base/tiles.h"

namespace limn::print {

std::string CoreNames::describe(std::span<const uint32_t> cores, size_t most_runs) const {
  return are_tiles() ? describe_tiles(rects_of_tiles(cores, grid_width), most_runs)
                     : NumberSet::of(cores).describe("core", most_runs);
}

void CoreNames::write_members(JsonWriter& json, uint32_t core) const {
  json.key("core").number(core);
  if (are_tiles()) {
    write_tile(json.key("tile"), core, grid_width);
  }
}

void CoreNames::write_members(JsonWriter& json, std::span<const uint32_t> cores) const {
  write_numbers(json.key("cores"), cores);
  if (are_tiles()) {
    json.key("tiles").begin_array();
    for (const uint32_t core : cores) {
      write_tile(json, core, grid_width);
    }
    json.end_array();
  }
}

}  // namespace limn::print
