#include "summary/members/structures.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace limn::summary {
namespace {

bool is_in_identifier(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

// That of `struct grid::Cell<int>` is `Cell`.
std::string_view identifier_in(std::string_view structure) {
  structure = structure.substr(0, structure.find('<'));
  return structure.substr(structure.find_last_of(": ") + 1);
}

// Returns the members that a path has at one depth.
std::vector<Index> segment_at(std::span<const MemberStep> steps, uint8_t depth) {
  std::vector<Index> members;
  for (const MemberStep& step : steps) {
    if (step.depth == depth) {
      members.push_back(step.member);
    }
  }
  return members;
}

}  // namespace

TypeShape shape_of(std::string_view type) {
  const std::string_view head = type.substr(0, type.find_first_of("(<"));
  const size_t start = std::min({head.find("struct "), head.find("union "), head.find("derived ")});
  const std::string_view way = head.substr(0, start);
  const size_t pointers = std::ranges::count(way, '*') + (way.contains('&') ? 1 : 0);
  return {.structure = start != std::string_view::npos ? type.substr(start) : "",
          .pointers = static_cast<uint8_t>(std::min<size_t>(pointers, deepest)),
          .is_array =
              way.find('[') < way.find_first_of("*&") || type.starts_with("struct std::array<")};
}

std::string_view without_keyword(std::string_view structure) {
  return structure.substr(structure.find(' ') + 1);
}

Structures::Structures(const Program& program) : program_(program) {
  members_.reserve(program.members.size());
  for (Index index = 0; index < program.members.size(); ++index) {
    const Member& member = program.members[index];
    MemberTypes types{.owner = add(member.owner), .shape = shape_of(member.type)};
    types.shape.pointers += member.is_fortran && member.is_reference ? 1 : 0;
    types.structure = types.shape.structure.empty() ? none : add(types.shape.structure);
    all_[types.owner].members.push_back(index);
    if (member.kind == Member::Kind::whole) {
      all_[types.owner].whole = index;
    } else if (types.structure != none) {
      const Tie near = member.kind == Member::Kind::base ? Tie::base : Tie::within;
      all_[types.structure].holders.emplace_back(types.owner,
                                                 types.shape.pointers != 0 ? Tie::pointer : near);
    }
    members_.push_back(types);
  }
  for (Index index = 0; index < all_.size(); ++index) {
    if (!is_opaque(index)) {
      by_identifier_.emplace(identifier_in(all_[index].name), index);
    }
  }
  for (Index index = 0; index < all_.size(); ++index) {
    if (is_opaque(index)) {
      tie_template_arguments(index);
    }
  }
  find_linked();
}

Index Structures::add(std::string_view name) {
  const auto [found, is_new] = indexes_.try_emplace(name, all_.size());
  if (is_new) {
    all_.push_back({.name = name});
  }
  return found->second;
}

void Structures::tie_template_arguments(Index structure) {
  std::string_view rest = all_[structure].name;
  rest.remove_prefix(std::min(rest.find('<'), rest.size()));
  while (!rest.empty()) {
    const size_t length = std::ranges::find_if_not(rest, is_in_identifier) - rest.begin();
    const std::string_view after = rest.substr(length);
    const bool is_pointer = after.starts_with('*') || after.starts_with(" *");
    const auto [first, end] = by_identifier_.equal_range(rest.substr(0, length));
    for (auto each = first; length != 0 && each != end; ++each) {
      all_[each->second].holders.emplace_back(structure, is_pointer ? Tie::pointer : Tie::within);
    }
    rest.remove_prefix(std::max<size_t>(length, 1));
  }
}

// What is left once those are peeled off that nothing has, or that have nothing, is on a circle or
// between two.
void Structures::find_linked() {
  std::vector<std::vector<Index>> held(all_.size());
  std::vector<size_t> holder_counts(all_.size());
  std::vector<size_t> held_counts(all_.size());
  for (Index index = 0; index < all_.size(); ++index) {
    holder_counts[index] = all_[index].holders.size();
    for (const auto& [holder, tie] : all_[index].holders) {
      held[holder].push_back(index);
      ++held_counts[holder];
    }
  }
  std::vector<Index> peeled;
  const auto check = [&](Index index) {
    if ((holder_counts[index] == 0 || held_counts[index] == 0) &&
        std::exchange(all_[index].is_linked, false)) {
      peeled.push_back(index);
    }
  };
  for (Index index = 0; index < all_.size(); ++index) {
    check(index);
  }
  while (!peeled.empty()) {
    const Index next = peeled.back();
    peeled.pop_back();
    for (const auto& [holder, tie] : all_[next].holders) {
      --held_counts[holder];
      check(holder);
    }
    for (const Index each : held[next]) {
      --holder_counts[each];
      check(each);
    }
  }
}

std::vector<Index> Structures::find_behind(std::string_view type) {
  const std::string_view name = shape_of(type).structure;
  if (name.empty()) {
    return {};
  }
  std::vector<Index> found;
  if (name.ends_with("(unnamed)")) {
    for (Index index = 0; index < all_.size(); ++index) {
      if (all_[index].name.starts_with(name)) {
        found.push_back(index);
      }
    }
    return found;
  }
  if (!indexes_.contains(name)) {
    const Index added = add(name);
    all_[added].is_linked = false;
    tie_template_arguments(added);
    holders_.clear();
  }
  return {indexes_.at(name)};
}

bool Structures::is_related(Tie tie, Index outer, Index inner) {
  if (outer == none || inner == none || outer == inner) {
    return outer != none && outer == inner;
  }
  const auto [found, is_new] = holders_.try_emplace(uint64_t{inner} << 2 | std::to_underlying(tie));
  std::unordered_set<Index>& holders = found->second;
  for (std::vector<Index> open(is_new ? 1 : 0, inner); !open.empty();) {
    const Index next = open.back();
    open.pop_back();
    for (const auto& [holder, own_tie] : all_[next].holders) {
      if (own_tie <= tie && holders.insert(holder).second) {
        open.push_back(holder);
      }
    }
  }
  return holders.contains(outer);
}

// A path may start within the object that the other starts from, since a pointer's target is not
// always known by its members. Where the types do not fit together, there has been a cast.
bool Structures::segments_overlap(std::span<const Index> left, std::span<const Index> right) {
  while (!left.empty() && !right.empty()) {
    const Member& one = program_.members[left[0]];
    const Member& other = program_.members[right[0]];
    const Index left_owner = owner_of(left[0]);
    const Index right_owner = owner_of(right[0]);
    const bool share_a_union = (one.is_in_union && contains(left_owner, right_owner)) ||
                               (other.is_in_union && contains(right_owner, left_owner));
    if (one.kind == Member::Kind::whole || other.kind == Member::Kind::whole ||
        (share_a_union && left[0] != right[0])) {
      return true;
    }
    if (left[0] == right[0]) {
      left = left.subspan(1);
      right = right.subspan(1);
    } else if (contains(structure_within(left[0]), right_owner)) {
      left = left.subspan(1);
    } else if (contains(structure_within(right[0]), left_owner)) {
      right = right.subspan(1);
    } else {
      return !contains(left_owner, right_owner) && !contains(right_owner, left_owner);
    }
  }
  return true;
}

bool Structures::may_overlap(std::span<const MemberStep> left, std::span<const MemberStep> right,
                             uint8_t depth) {
  for (uint8_t each = 0; each <= depth; ++each) {
    if (!segments_overlap(segment_at(left, each), segment_at(right, each))) {
      return false;
    }
  }
  return true;
}

std::vector<MemberStep> steps_of(const Program& program, Index path) {
  std::vector<MemberStep> steps;
  for (; path != none; path = program.steps[path].before) {
    if (program.steps[path].member != none) {
      steps.push_back(program.steps[path]);
    }
  }
  std::ranges::reverse(steps);
  return steps;
}

std::string path_text(const Program& program, std::span<const MemberStep> steps, uint8_t depth) {
  std::string text;
  for (const MemberStep& step : steps) {
    const Member& member = program.members[step.member];
    if (member.name.empty()) {
      continue;
    }
    const int pointers = step.depth - depth;
    const std::string_view mark = pointers > 0 ? "->" : ".";
    if (pointers > (member.is_fortran ? 0 : 1)) {
      text += member.is_fortran ? "%..." : "->...";
    }
    text.append(member.is_fortran ? "%" : mark).append(member.name);
    depth = step.depth + (member.is_reference ? 1 : 0);
  }
  return text;
}

}  // namespace limn::summary
