#pragma once

#include <array>

#include "summary/link/member_paths.h"

namespace limn::summary {

// Without a variable, it is memory of which nothing is known.
struct Location {
  Index variable = none;
  uint8_t depth = 0;
  Index members = none;
};

// Gives each location a number, by which the rest of merging knows it.
class Locations {
 public:
  static constexpr Index unknown = 0;

  // The paths outlive it.
  Locations(MemberPaths& paths, size_t variable_count)
      : paths_(paths), plain_numbers_(variable_count) {
    add({});
  }

  MemberPaths& paths() { return paths_; }
  size_t size() const { return nodes_.size(); }
  Location operator[](Index location) const { return nodes_[location].location; }

  Index add(Location location);
  Index add_target_of(const Source& pointer) {
    return add(Location{pointer.variable, pointer.depth, pointer.members});
  }

  // Returns what stands for the target of a pointer that is there: the heap, or a caller's memory.
  Index deeper(Index location);

  // Returns the pointer whose target it is in. Its depth is not 0.
  Index holder_of(Index location);

  // Returns what an expression that names it means, if no pointer on the way has been stored.
  Index plainly_meant_by(Index location);

  // Returns the part of `object` that the last segment of `part` names.
  Index part_of(Index object, Index part);

  // Returns the location without its last segment.
  Index object_of(Index location);

  // Returns where a caller has what a callee reaches at this depth and path of an argument that
  // points to `argument`.
  Index through(Index argument, uint8_t depth, Index members);

 private:
  struct Node {
    Location location;
    Index deeper = none;  // These are found when they are first needed.
    Index holder = none;
  };

  MemberPaths& paths_;
  std::vector<Node> nodes_;
  // Those without members are asked for most often. They are by variable and depth.
  std::vector<std::array<Index, deepest + 1>> plain_numbers_;
  IndexMap numbers_;
  IndexMap parts_;
  IndexMap composed_;
};

}  // namespace limn::summary
