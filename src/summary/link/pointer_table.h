#pragma once

#include <utility>

#include "summary/link/index_lists.h"
#include "summary/link/locations.h"

namespace limn::summary {

// How many locations one pointer is followed to.
constexpr size_t most_targets = 64;

// The answers about a location that is lost are incomplete anyway, so a pointer or a function that
// has this many targets takes no more such, but points to unknown memory instead.
constexpr size_t most_lost_targets = 8;

// What each location may point to. That is always the next deeper one, which stands for the heap or
// for a caller's memory, and then whatever has been stored in it. The table only grows.
//
// A *set* is the number of a sorted list of locations.
class PointerTable {
 public:
  // The pointers that have been stored by one member path.
  struct Cell {
    Index members = none;
    Index stored = IndexLists::empty;
  };

  // Both outlive it.
  PointerTable(const Program& program, Locations& locations);

  IndexLists& sets() { return sets_; }
  Index set_of(Index location) { return sets_.add({&location, 1}); }

  // What follows is asked on this function's behalf. If a store adds to an answer, the function is
  // among the affected.
  void start(Index function);

  // Returns the set of all that an expression which names this location may mean.
  Index resolve(Index location);
  Index targets_of(Index holders);

  // Returns those that may be in the location.
  std::vector<Cell> cells_at(Location location);

  // Returns whether its type lets it point to the next deeper location.
  bool has_deeper(Location location) const;

  void store(Index holders, Index targets);

  // Returns what stands for a pointer's target once `count` others are kept already. The more there
  // are, the fewer keep their members.
  Index kept_as(Index target, size_t count, size_t most);

  // A pointer to it is not followed: that is stored in unknown memory, or has too many targets. The
  // same then goes for all that it leads to, now and later.
  void lose(Index location);
  bool is_lost(Index location);

  // Each gives what is new since its last call. The affected functions' answers have changed.
  std::vector<Index> take_affected() { return std::exchange(affected_, {}); }
  std::vector<Index> take_lost() { return std::exchange(lost_, {}); }

 private:
  // All that is at one depth of a variable.
  struct Level {
    std::vector<Cell> cells;
    std::vector<Index> readers;  // Other than the variable's host.
    uint32_t changed_at = 0;
    bool is_lost = false;
  };

  struct VariableState {
    Index host = none;
    Index first_level = none;  // It has none until a pointer is stored in it or read from it.
    uint8_t reach = 0;
    bool is_elsewhere = false;
  };

  // An answer, and when it was last found to hold.
  struct Answer {
    Index set = none;
    uint32_t checked_at = 0;
  };

  struct LocationState {
    Answer resolved;
    Index objects = none;  // The set in whose elements `resolved` has the parts.
    uint32_t gathered_at = 0;
  };

  struct SetState {
    Answer targets;
    uint32_t gathered_at = 0;
  };

  void widen_reach(Index variable, uint8_t depth);
  void widen_reach(const Value& value);
  Level& level_of(Location location);
  LocationState& state_of_location(Index location);
  SetState& state_of_set(Index set);
  uint32_t read_levels(Index holders);
  Index gather_targets(Index holders);
  Index parts_of(Index objects, Index part);
  Index bounded(std::vector<Index>& targets);
  void store_in(Index holder, Index targets);
  Index with_targets(Index stored, Index holder, Index targets);

  Locations& locations_;
  IndexLists sets_;
  std::vector<VariableState> variables_;
  std::vector<Level> levels_;
  std::vector<LocationState> location_states_;
  std::vector<SetState> set_states_;
  IndexMap parts_;
  IndexMap done_stores_;
  uint32_t now_ = 1;  // It advances with each change, and with each new reader.
  uint32_t gathering_ = 0;
  Index reader_ = none;
  std::vector<Index> affected_;
  std::vector<Index> lost_;
};

}  // namespace limn::summary
