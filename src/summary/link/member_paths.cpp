#include "summary/link/member_paths.h"

#include <algorithm>

namespace limn::summary {
namespace {

constexpr size_t longest_segment = 16;

// Calls `visit` with a reference to each member path that the program has.
template <typename Visit>
void for_each_path(Program& program, Visit visit) {
  const auto visit_value = [&](Value& value) {
    for (Source& source : value.sources) {
      visit(source.members);
    }
  };
  const auto visit_assignments = [&](std::vector<Assignment>& assignments) {
    for (Assignment& assignment : assignments) {
      visit(assignment.members);
      visit_value(assignment.value);
    }
  };
  visit_assignments(program.initializers);
  for (Function& function : program.functions) {
    visit_assignments(function.body.assignments);
    for (Access& access : function.body.accesses) {
      visit(access.members);
    }
    for (Call& call : function.body.calls) {
      visit_value(call.pointer);
      for (Argument& argument : call.arguments) {
        visit_value(argument.value);
      }
    }
  }
}

}  // namespace

MemberPaths::MemberPaths(Program& program) : program_(program), structures_(program) {
  const std::vector<MemberStep> written = std::exchange(program.steps, {});
  std::vector<Index> paths;
  paths.reserve(written.size());
  for (const MemberStep& each : written) {
    paths.push_back(
        extend(each.before != none ? paths[each.before] : none, each.depth, each.member));
  }
  is_linked_.reserve(program.variables.size());
  for (const Variable& variable : program.variables) {
    is_linked_.push_back(
        std::ranges::any_of(structures_.find_behind(variable.type),
                            [&](Index each) { return structures_.is_linked(each); }));
  }
  for_each_path(program, [&](Index& path) { path = path != none ? paths[path] : none; });
}

bool MemberPaths::is_whole(Index member) const {
  return member != none && program_.members[member].kind == Member::Kind::whole;
}

Index MemberPaths::add(Index path, uint8_t depth, Index member) {
  return steps_.find_or_make(key_of(member, path, depth), [&] {
    const bool is_cast = ends_at(path, depth) && is_whole(step(path).member);
    const bool has_gap = depth > (path != none ? step(path).depth + 1 : 1);
    is_tangled_.push_back(
        is_tangled(path) || is_cast || has_gap ||
        (member != none && (program_.members[member].is_in_union ||
                            structures_.is_linked(structures_.owner_of(member)))));
    program_.steps.push_back({.before = path, .member = member, .depth = depth});
    return program_.steps.size() - 1;
  });
}

Index MemberPaths::before_depth(Index path, uint8_t depth) const {
  while (path != none && step(path).depth >= depth) {
    path = step(path).before;
  }
  return path;
}

// Returns the path of all of the object that the last segment starts from.
Index MemberPaths::widen_to_object(Index path, uint8_t depth) {
  while (has_member_at(step(path).before, depth)) {
    path = step(path).before;
  }
  const MemberStep first = step(path);
  const Index whole = structures_.whole_of(structures_.owner_of(first.member));
  return whole != none ? add(first.before, depth, whole) : first.before;
}

// A pointer stays within an array. From any other member it may go to the next.
Index MemberPaths::add_arithmetic(Index path, uint8_t depth) {
  if (!ends_at(path, depth)) {
    return depth != 0 ? add(path, depth, none) : path;
  }
  if (step(path).member == none) {
    return path;
  }
  for (Index each = path; has_member_at(each, depth); each = step(each).before) {
    const Index member = step(each).member;
    if (structures_.shape_of_member(member).is_array) {
      const Index element = structures_.structure_within(member);
      const Index whole = element != none ? structures_.whole_of(element) : none;
      return whole != none ? add(each, depth, whole) : each;
    }
  }
  return widen_to_object(path, depth);
}

bool MemberPaths::are_nested(Index first, Index second) {
  return structures_.contains(first, second) || structures_.contains(second, first);
}

// An array of bytes may hold any structure, and so may one of the library's classes.
bool MemberPaths::may_hold(Index outer_member, Index structure) {
  const Index within = structures_.structure_within(outer_member);
  if (within == none) {
    return structures_.shape_of_member(outer_member).is_array;
  }
  return structures_.is_opaque(within) || structures_.contains(within, structure) ||
         structures_.derives_from(structure, within);
}

// Returns whether the type of the path's last pointer fits the structure, which is at that depth.
// Without this test, pointers that are mixed up would give paths that no program has.
bool MemberPaths::may_lead_to(Index path, uint8_t depth, Index structure) {
  if (path == none || step(path).member == none || is_whole(step(path).member)) {
    return true;
  }
  const Index behind = structures_.structure_behind(step(path).member);
  if (behind == none) {
    return program_.members[step(path).member].type.contains("void");
  }
  return depth > data_depth_of(path) || structures_.is_opaque(behind) ||
         are_nested(behind, structure);
}

Index MemberPaths::add_member(Index path, uint8_t depth, Index member) {
  const Index owner = structures_.owner_of(member);
  // Linked structures are on the heap, or else in arrays, which arithmetic does not leave.
  if (ends_at(path, depth) && structures_.is_linked(owner)) {
    path = without_arithmetic(path);
  }
  if (ends_at(path, depth) && is_whole(step(path).member)) {
    const Index type = structures_.owner_of(step(path).member);
    const bool is_within = structures_.contains(type, owner);
    if (is_within && is_whole(member)) {
      return path;
    }
    path = are_nested(type, owner) ? step(path).before : path;
  }
  if (!has_member_at(path, depth)) {
    const bool fits = may_lead_to(before_depth(path, depth), depth, owner);
    const Index arithmetic = ends_at(path, depth) ? add(none, depth, none) : none;
    return add(fits ? path : arithmetic, depth, member);
  }
  size_t length = 0;
  Index sibling = none;
  for (Index each = path; has_member_at(each, depth); each = step(each).before, ++length) {
    // Fortran's allocatable components may be of their own type.
    if (step(each).member == member) {
      return each;
    }
    if (sibling == none && structures_.owner_of(step(each).member) == owner) {
      sibling = each;
    }
  }
  if (!is_whole(step(path).member) && may_hold(step(path).member, owner)) {
    return length < longest_segment ? add(path, depth, member) : path;
  }
  // The pointer has been cast: back to the structure around its target, or to an unrelated one.
  return add(sibling != none ? step(sibling).before : widen_to_object(path, depth), depth, member);
}

Index MemberPaths::extend(Index path, uint8_t depth, Index member) {
  return extended_.find_or_make(key_of(member, path, depth), [&] {
    const Index start = before_depth(path, depth + 1);
    return member != none ? add_member(start, depth, member) : add_arithmetic(start, depth);
  });
}

Index MemberPaths::graft(Index path, uint8_t depth, Index other, uint8_t other_depth) {
  other = before_depth(other, other_depth + 1);
  if (!ends_at(other, other_depth)) {
    return path;
  }
  const MemberStep last = step(other);
  return extend(graft(path, depth, last.before, other_depth), depth, last.member);
}

// A linked structure's pointer to plain numbers leads no further, so it makes few paths.
bool MemberPaths::is_link(Index member) const {
  const Member& described = program_.members[member];
  if (described.kind == Member::Kind::whole || described.is_in_union) {
    return true;
  }
  const Index behind = structures_.structure_behind(member);
  const bool leads_on = behind != none
                            ? !structures_.is_opaque(behind) || structures_.is_linked(behind)
                            : described.type.contains("void");
  return leads_on && structures_.is_linked(structures_.owner_of(member));
}

Index MemberPaths::of_pointer(Index path, uint8_t depth) {
  // There is no pointer where the last member's type has numbers, unless by a cast.
  if (is_tangled(path) && step(path).member != none && depth >= data_depth_of(path) &&
      structures_.structure_behind(step(path).member) == none) {
    return none;
  }
  if (ends_at(path, depth) && is_whole(step(path).member)) {
    path = step(path).before;
  }
  const Index earlier = before_depth(path, depth);
  if (!has_member_at(path, depth)) {
    return earlier;
  }
  for (Index each = path; has_member_at(each, depth); each = step(each).before) {
    if (is_link(step(each).member)) {
      return earlier;
    }
  }
  // A member that comes again links structures too, by way of a base class or a cast.
  for (Index each = earlier; each != none; each = step(each).before) {
    if (step(each).member == step(path).member) {
      return earlier;
    }
  }
  return path;
}

bool MemberPaths::may_overlap(Index left, Index right) {
  if (left == right || left == none || right == none) {
    return true;
  }
  return overlaps_.find_or_make(key_of(left, right), [&] {
    return structures_.may_overlap(steps_of(program_, left), steps_of(program_, right), deepest)
               ? 1
               : 0;
  }) != 0;
}

uint8_t MemberPaths::own_depth_of(Index path) const {
  const Index member = step(path).member;
  return step(path).depth + (member != none && program_.members[member].is_reference ? 1 : 0);
}

int MemberPaths::data_depth_of(Index path) const {
  const Index member = step(path).member;
  return step(path).depth + (member != none ? structures_.shape_of_member(member).pointers : 0);
}

uint64_t MemberPaths::size_at(Index path, uint8_t depth) const {
  if (ends_at(path, depth) && is_whole(step(path).member)) {
    path = step(path).before;
  }
  return ends_at(path, depth) && step(path).member != none
             ? program_.members[step(path).member].size
             : 0;
}

void MemberPaths::mark_escaped(Index path, uint8_t depth) {
  if (ends_at(path, depth) && step(path).member != none) {
    program_.members[step(path).member].escapes = true;
  }
}

}  // namespace limn::summary
