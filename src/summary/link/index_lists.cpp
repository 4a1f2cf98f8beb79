#include "summary/link/index_lists.h"

#include <algorithm>

namespace limn::summary {

Index IndexLists::add(std::span<const Index> indexes) {
  constexpr uint64_t prime = 0x100000001b3;
  uint64_t hash = indexes.size();
  for (const Index index : indexes) {
    hash = (std::rotl(hash, 5) ^ index) * prime;
  }
  // Lists with one hash take the keys that follow it.
  for (;; ++hash) {
    const Index found = by_hash_.find_or_make(hash, [&] {
      lists_.emplace_back(indexes.begin(), indexes.end());
      return lists_.size() - 1;
    });
    if (std::ranges::equal(lists_[found], indexes)) {
      return found;
    }
  }
}

Index IndexLists::unite(Index left, Index right) {
  if (left == right || left == empty || right == empty) {
    return std::max(left, right);
  }
  return unions_.find_or_make(key_of(std::min(left, right), std::max(left, right)), [&] {
    scratch_.clear();
    std::ranges::set_union(lists_[left], lists_[right], std::back_inserter(scratch_));
    return add(scratch_);
  });
}

}  // namespace limn::summary
