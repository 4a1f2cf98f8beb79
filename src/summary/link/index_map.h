#pragma once

#include <bit>

#include "summary/records/record.h"

namespace limn::summary {

// A map from numbers to indexes, which only grows. Following pointers spends most of its time in
// such maps, so this one keeps its entries in a single array.
class IndexMap {
 public:
  // `make` gives the value of a new key, and may itself use the map.
  template <typename Make>
  Index find_or_make(uint64_t key, Make make) {
    if (const Entry& entry = entry_for(key); entry.is_used) {
      return entry.value;
    }
    const Index value = make();
    if (2 * ++count_ > entries_.size()) {
      grow();
    }
    entry_for(key) = {.key = key, .value = value, .is_used = true};
    return value;
  }

 private:
  struct Entry {
    uint64_t key = 0;
    Index value = none;
    bool is_used = false;
  };

  Entry& entry_for(uint64_t key) {
    constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const size_t mask = entries_.size() - 1;
    size_t at = (key * golden_ratio) >> std::countl_zero(uint64_t{mask});
    while (entries_[at].is_used && entries_[at].key != key) {
      at = (at + 1) & mask;
    }
    return entries_[at];
  }

  void grow() {
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(2 * entries_.size()))) {
      if (entry.is_used) {
        entry_for(entry.key) = entry;
      }
    }
  }

  std::vector<Entry> entries_ = std::vector<Entry>(16);
  size_t count_ = 0;
};

inline uint64_t key_of(Index left, Index right) {
  return uint64_t{left} << 32 | right;
}

// The path must be one of fewer than 2^29.
inline uint64_t key_of(Index index, Index path, uint8_t depth) {
  return key_of(index, (path + 1) << 3 | depth);
}

}  // namespace limn::summary
