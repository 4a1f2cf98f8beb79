#pragma once

#include <set>

#include "dwarf/unit.h"

namespace limn::debuginfo {

struct EntryOrder {
  bool operator()(dwarf::EntryRef left, dwarf::EntryRef right) const {
    return left.unit != right.unit ? std::less<>()(left.unit, right.unit)
                                   : left.offset < right.offset;
  }
};

// Each unit's entries are together.
using EntrySet = std::set<dwarf::EntryRef, EntryOrder>;

}  // namespace limn::debuginfo
