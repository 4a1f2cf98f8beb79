#include "print/core_names.h"

#include <map>

#include "base/host/number_set.h"
#include "base/host/tiles.h"

namespace limn::print {
namespace {

using Programs = CoreNames::Programs;

uint32_t program_on(uint32_t core, Programs programs) {
  return programs == Programs::on_both ? core / 2 : core;
}

std::string_view type_of_core(uint32_t core, Programs programs) {
  if (programs == Programs::unsplit) {
    return "mixed";
  }
  const bool is_cube =
      programs == Programs::on_both ? core % 2 == 0 : programs == Programs::on_cube;
  return is_cube ? "cube" : "vector";
}

// `programs 0-3, cube`, and then the same for the other type.
std::string describe_programs(std::span<const uint32_t> cores, Programs programs,
                              size_t most_runs) {
  std::map<std::string_view, std::vector<uint32_t>> by_type;
  for (const uint32_t core : cores) {
    by_type[type_of_core(core, programs)].push_back(program_on(core, programs));
  }
  std::string text;
  for (const auto& [type, own] : by_type) {
    text.append(text.empty() ? "" : "; ").append(NumberSet::of(own).describe("program", most_runs));
    text.append(", ").append(type);
  }
  return text;
}

}  // namespace

std::string CoreNames::describe(std::span<const uint32_t> cores, size_t most_runs) const {
  if (are_tiles()) {
    return describe_tiles(rects_of_tiles(cores, grid_width), most_runs);
  }
  if (programs == Programs::alone) {
    return NumberSet::of(cores).describe("program", most_runs);
  }
  const std::string numbers = NumberSet::of(cores).describe("core", most_runs);
  return programs == Programs::none
             ? numbers
             : numbers + " (" + describe_programs(cores, programs, most_runs) + ")";
}

void CoreNames::write_members(JsonWriter& json, uint32_t core) const {
  json.key("core").number(core);
  if (are_tiles()) {
    write_tile(json.key("tile"), core, grid_width);
  }
  if (programs != Programs::none) {
    json.key("program").number(program_on(core, programs));
  }
  if (programs > Programs::alone) {
    json.key("core_type").string(type_of_core(core, programs));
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
