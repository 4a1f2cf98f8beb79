#pragma once

#include <memory>
#include <unordered_map>

#include "base/core/bytes.h"
#include "launch/checks/finding.h"
#include "launch/checks/order.h"

namespace limn::engine {

// Finds two programs that touch one element, where one writes and no atomic orders them. Programs
// must run one at a time. It remembers each element's last writer, and its first and last readers.
class RaceDetector {
 public:
  enum class Kind : uint8_t { read, write, atomic };

  struct Access {
    uint32_t program = 0;
    Site site = 0;
    Kind kind = Kind::read;
    Order::Node segment = 0;  // The part of its program between two atomics.
  };

  struct Race {
    Address address = 0;
    Access earlier;
  };

  // What it must know of a program that waits while others run.
  struct Thread {
    uint32_t program = 0;
    Order::Node segment = 0;
    bool has_news = true;  // It has touched memory since it last released.
  };

  // No write is smaller than `granule`, which is a power of two.
  explicit RaceDetector(uint64_t granule) : granule_(granule) {}

  // The thread outlives its turn.
  void switch_to(Thread& thread);

  // An op begins, then touches its ranges before it changes them. `values` are a write's.
  void begin(Site site, Kind kind);
  std::optional<Race> touch(Range bytes, const std::byte* values);

  // An atomic op does this last, with its ranges.
  void synchronise(std::span<const Range> ranges, bool acquires, bool releases, bool has_changed);

 private:
  // Its accesses are indexes into `accesses_`, and 0 is none.
  struct Cell {
    uint32_t writer = 0;
    uint32_t rewriter = 0;  // It is the last that has written the same value again.
    std::array<uint32_t, 2> readers{};
    Order::Node released = 0;
  };

  static constexpr uint64_t cells_in_a_page = 1024;
  using Page = std::array<Cell, cells_in_a_page>;

  Cell& cell_at(Address address);
  bool is_unordered(uint32_t access);
  uint32_t read(Cell& cell);
  uint32_t write(Cell& cell, bool keeps_value);

  uint64_t granule_;
  Order order_;
  Thread* thread_ = nullptr;
  std::vector<Access> accesses_{1};
  std::unordered_map<uint64_t, uint32_t> last_accesses_;  // By site and kind.
  uint32_t current_ = 0;
  std::unordered_map<uint64_t, std::unique_ptr<Page>> pages_;
  uint64_t last_page_number_ = UINT64_MAX;
  Page* last_page_ = nullptr;
};

}  // namespace limn::engine
