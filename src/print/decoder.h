#pragma once

#include <algorithm>
#include <set>

#include "print/record_layout.h"

namespace limn::print {

struct Decoded {
  Snapshot snapshot;
  std::set<Site> sites;
  std::vector<PrintRecord> records;
  PrintLosses losses;
  std::vector<std::string> warnings;

  bool has_lost_records() const {
    return losses.dropped_records != 0 || losses.damaged_places != 0;
  }
};

std::shared_ptr<const Decoded> decode(Snapshot snapshot);

using Records = std::span<const PrintRecord>;

// Removes and returns the records of `core`, which is the lowest that `records` may have.
inline Records take_core(Records& records, uint32_t core) {
  const auto end = std::ranges::upper_bound(records, core, {}, &PrintRecord::core);
  const Records own(records.begin(), end);
  records = {end, records.end()};
  return own;
}

// Orders records by a key, and leaves those with equal keys in their order.
// `std::stable_sort` would, but libstdc++ 12's does not compile with Clang without a warning.
template <typename Key>
void sort_records(std::vector<PrintRecord>& records, Key key) {
  if (std::ranges::is_sorted(records, {}, key)) {
    return;
  }
  std::vector<std::pair<uint32_t, size_t>> order;
  order.reserve(records.size());
  for (const PrintRecord& record : records) {
    order.emplace_back(std::invoke(key, record), order.size());
  }
  std::ranges::sort(order);
  const std::vector<PrintRecord> before = records;
  std::ranges::transform(order, records.begin(),
                         [&](const auto& each) { return before[each.second]; });
}

}  // namespace limn::print
