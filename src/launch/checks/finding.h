#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "launch/ttir/locations.h"

namespace limn::engine {

// A size, or a program's id: x, y and z.
using GridPoint = std::array<uint32_t, 3>;

// Is an index among a kernel's places in the user's source.
using Site = uint32_t;

struct Checks {
  bool bounds = true;  // Without this, an access must still stay within its tensor's allocation.
  bool races = true;
  bool asserts = true;
  bool division = true;
  bool nan = true;
  bool uninitialised = true;

  // Takes `all`, `none`, names such as `bounds,races`, or `-nan` for all but that. Throws `Error`.
  static Checks parse(std::string_view text);
  static Checks from_environment();
};

// Something wrong that a program has done. It ends the launch, or is a warning.
struct Finding {
  // What an earlier line has to do with it.
  struct Cause {
    Site site = 0;
    std::optional<uint32_t> program;
    std::string text;
  };

  std::string_view check;  // Is named as in `Checks::parse`.
  Site site = 0;
  uint32_t program = 0;
  std::vector<uint64_t> lane;  // Is empty for a scalar.
  std::string text;
  std::optional<Cause> cause;
};

// Returns the text after its place, and on a second line that place's source if it can be read.
std::string at_place(const Place& place, std::string_view text);

// Returns the finding as lines that start with their places, each followed by its source.
std::string describe_finding(const Finding& finding, std::string_view kernel,
                             std::span<const Place> places, GridPoint grid);

constexpr uint64_t max_program_count = INT32_MAX;

constexpr uint32_t program_count(GridPoint grid) {
  return grid[0] * grid[1] * grid[2];
}

// Programs are numbered with x changing fastest.
GridPoint program_id_of(uint32_t program, GridPoint grid);

}  // namespace limn::engine
