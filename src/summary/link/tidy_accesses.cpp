#include <algorithm>
#include <utility>

#include "summary/link/merge.h"

namespace limn::summary {
namespace {

bool starts_with_path(const Program& program, Index path, Index start) {
  while (path != start && path != none) {
    path = program.steps[path].before;
  }
  return path == start;
}

// A line keeps the surest access of each kind to each member in its innermost loop.
void drop_repeats(const Body& body, std::vector<Access>& accesses) {
  // Sorting takes much of the time of merging, so the key is two numbers.
  const auto key_of = [](const Access& each) {
    const uint64_t form = uint64_t{std::to_underlying(each.kind)} << 1 | each.depth;
    return std::pair(uint64_t{each.line} << 32 | each.variable,
                     form << 34 | uint64_t{each.members + 1} << 2 | (each.is_beyond ? 2U : 0U) |
                         (each.is_to_pointer ? 1U : 0U));
  };
  const auto rank_of = [](const Access& each) {
    return std::tuple(~(each.loop + 1), !each.is_certain, each.pointer + 1, each.callee + 1);
  };
  std::ranges::sort(accesses, [&](const Access& left, const Access& right) {
    return key_of(left) != key_of(right) ? key_of(left) < key_of(right)
                                         : rank_of(left) < rank_of(right);
  });
  const auto is_repeat = [&](const Access& first, const Access& later) {
    return key_of(first) == key_of(later) && is_within(body, first.loop, later.loop);
  };
  accesses.erase(std::ranges::unique(accesses, is_repeat).begin(), accesses.end());
}

// A mention is kept only if its line does nothing else with what it names. It is sorted last.
void drop_mentions(const Program& program, std::vector<Access>& accesses) {
  size_t kept = 0;
  size_t first = 0;  // Among those that are kept, of this line and variable.
  for (const Access& access : accesses) {
    if (first < kept &&
        (accesses[first].line != access.line || accesses[first].variable != access.variable)) {
      first = kept;
    }
    const auto covers = [&](const Access& other) {
      return (other.kind != Access::Kind::mention || other.members == access.members) &&
             starts_with_path(program, other.members, access.members);
    };
    if (access.kind != Access::Kind::mention ||
        std::none_of(accesses.begin() + first, accesses.begin() + kept, covers)) {
      accesses[kept++] = access;
    }
  }
  accesses.resize(kept);
}

}  // namespace

void tidy_accesses(const Program& program, Body& body) {
  drop_repeats(body, body.accesses);
  drop_mentions(program, body.accesses);
  body.accesses.shrink_to_fit();
  drop_repeats(body, body.nameless_accesses);
  std::ranges::sort(body.unfollowed);
  body.unfollowed.erase(std::ranges::unique(body.unfollowed).begin(), body.unfollowed.end());
}

}  // namespace limn::summary
