#pragma once

#include "summary/link/index_map.h"
#include "summary/members/structures.h"

namespace limn::summary {

// Makes the program's member paths, each once and in one form. A path's *segment* is the members
// that it has at one depth. To leave out the end of a segment is never wrong, since that means more
// memory, and it is how paths are kept few.
class MemberPaths {
 public:
  // Brings the paths that the units have into that form. The program outlives it.
  explicit MemberPaths(Program& program);

  // With no member, it adds arithmetic on the pointer.
  Index extend(Index path, uint8_t depth, Index member);

  // Appends, at `depth`, the segment that `other` has at `other_depth`.
  Index graft(Index path, uint8_t depth, Index other, uint8_t other_depth);

  // Returns the segments before that depth.
  Index before_depth(Index path, uint8_t depth) const;

  // Returns the path by which a pointer at the end of this one is known. The pointers that link
  // structures are not told apart, and neither are those in a union or behind a cast.
  Index of_pointer(Index path, uint8_t depth);

  // Returns whether it has a member of a linked structure or of a union, a cast, or a pointer that
  // it does not name.
  bool is_tangled(Index path) const { return path != none && is_tangled_[path]; }

  // Returns whether that is so, or the variable that it starts from leads to a linked structure.
  bool is_tangled(Index variable, Index path) const {
    return path != none && (is_tangled_[path] || is_linked_[variable]);
  }

  bool may_overlap(Index left, Index right);

  // Returns the greatest depth that the name of the path's last member stands for.
  uint8_t own_depth_of(Index path) const;

  // Returns the depth of what is behind all the pointers in the type of the path's last member.
  int data_depth_of(Index path) const;

  // Returns the size of the member that the path ends with at this depth; 0 if that is not known.
  uint64_t size_at(Index path, uint8_t depth) const;

  Index without_arithmetic(Index path) const {
    return path != none && step(path).member == none ? step(path).before : path;
  }

  // Notes that a pointer to the last member, if it is at this depth, is followed no further as one.
  void mark_escaped(Index path, uint8_t depth);

 private:
  const MemberStep& step(Index path) const { return program_.steps[path]; }
  bool ends_at(Index path, uint8_t depth) const {
    return path != none && step(path).depth == depth;
  }
  // Arithmetic is only ever a segment's first step.
  bool has_member_at(Index path, uint8_t depth) const {
    return ends_at(path, depth) && step(path).member != none;
  }

  bool is_whole(Index member) const;
  Index add(Index path, uint8_t depth, Index member);
  Index add_member(Index path, uint8_t depth, Index member);
  Index add_arithmetic(Index path, uint8_t depth);
  Index widen_to_object(Index path, uint8_t depth);
  bool are_nested(Index first, Index second);
  bool may_hold(Index outer_member, Index structure);
  bool may_lead_to(Index path, uint8_t depth, Index structure);
  bool is_link(Index member) const;

  Program& program_;
  Structures structures_;
  std::vector<bool> is_tangled_;  // By path.
  std::vector<bool> is_linked_;   // By variable.
  IndexMap steps_;
  IndexMap extended_;
  IndexMap overlaps_;
};

}  // namespace limn::summary
