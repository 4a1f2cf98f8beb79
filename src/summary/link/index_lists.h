#pragma once

#include <span>

#include "summary/link/index_map.h"

namespace limn::summary {

// Keeps each list of indexes once, and gives it a number. In linked structures most pointers have
// the same targets, so what has been worked out for one list is looked up for the others.
class IndexLists {
 public:
  static constexpr Index empty = 0;

  IndexLists() { add({}); }

  size_t size() const { return lists_.size(); }

  // The span stays valid.
  std::span<const Index> operator[](Index list) const { return lists_[list]; }

  Index add(std::span<const Index> indexes);

  // Both are sorted, and so is the result.
  Index unite(Index left, Index right);

 private:
  std::vector<std::vector<Index>> lists_;
  IndexMap by_hash_;
  IndexMap unions_;
  std::vector<Index> scratch_;
};

}  // namespace limn::summary
