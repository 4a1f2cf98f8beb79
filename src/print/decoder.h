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

}  // namespace limn::print
