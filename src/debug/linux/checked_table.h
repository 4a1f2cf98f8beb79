#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/core/bytes.h"

namespace limn::debug {

// A cache that threads and signal handlers share with no lock. A key is stored exclusive-ored with
// its value, so a reader that sees halves of two writes sees a miss. No value is 0.
template <unsigned PlaceBits>
class CheckedTable {
 public:
  static constexpr size_t size = size_t{1} << PlaceBits;

  static size_t hashed_place(uint64_t key) { return place_of_key(key, PlaceBits); }

  // `value` is meaningless after a miss.
  bool find(size_t place, uint64_t key, uint64_t& value) const {
    value = values_[place].load(std::memory_order_relaxed);
    if ((checks_[place].load(std::memory_order_relaxed) ^ value) != key || value == 0)
        [[unlikely]] {
      return false;  // NOLINT(readability-simplify-boolean-expr): a hit must be the straight path.
    }
    return true;
  }

  void store(size_t place, uint64_t key, uint64_t value) {
    values_[place].store(value, std::memory_order_relaxed);
    checks_[place].store(key ^ value, std::memory_order_relaxed);
  }

  bool is_empty(size_t place) const { return values_[place].load(std::memory_order_relaxed) == 0; }

 private:
  // Two arrays of words, since a load can scale its index by 8 but not by 16.
  std::array<std::atomic<uint64_t>, size> values_{};
  std::array<std::atomic<uint64_t>, size> checks_{};
};

}  // namespace limn::debug
