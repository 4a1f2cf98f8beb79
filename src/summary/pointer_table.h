#pragma once

#include <array>
#include <set>
#include <unordered_map>
#include <utility>

#include "summary/program.h"

namespace limn::summary {

// How many locations one pointer is followed to.
constexpr size_t most_targets = 64;

// Without a variable, it is memory of which nothing is known.
struct Location {
  Index variable = none;
  uint8_t depth = 0;

  Location deeper() const { return {variable, std::min<uint8_t>(depth + 1, deepest)}; }
  auto operator<=>(const Location&) const = default;
};

using Locations = std::vector<Location>;  // Sorted.

// What each location may point to. That is always the next deeper one, which stands for the heap or
// for a caller's memory, and then whatever has been stored in it. The table only grows.
class PointerTable {
 public:
  // The program outlives it.
  explicit PointerTable(const Program& program);

  // What follows is asked on this function's behalf.
  void start(Index function) { reader_ = function; }

  // All that an expression which names this location may mean.
  Locations resolve(Location location);
  Locations targets_of(const Locations& holders);

  void store(const Locations& holders, const Locations& targets);

  // The functions whose answers have changed since the last call.
  std::set<Index> take_affected() { return std::exchange(affected_, {}); }

  // Those that a pointer leads to which is not followed: it is stored in unknown memory, or has too
  // many targets.
  std::set<Location> take_lost() { return std::exchange(lost_, {}); }

 private:
  struct Entry {
    std::array<Locations, deepest + 1> stored;  // By depth.
    std::set<Index> readers;                    // Other than the variable's host.
  };

  void widen_reach(Index variable, uint8_t depth);
  void widen_reach(const Value& value);
  bool add_target(Locations& stored, Location target);

  const Program& program_;
  std::vector<uint8_t> reaches_;  // By variable.
  std::unordered_map<Index, Entry> entries_;
  Index reader_ = none;
  std::set<Index> affected_;
  std::set<Location> lost_;
};

void sort_locations(Locations& locations);

}  // namespace limn::summary
