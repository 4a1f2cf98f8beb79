#pragma once

#include <array>
#include <deque>
#include <vector>

#include "debuginfo/listing_rows.h"

namespace limn::query {

// Instructions are numbered in their kernel's order.
using InstructionId = uint32_t;

// Which rows a listing has. A large library has millions, so only how many come before each
// instruction is kept.
class RowTable {
 public:
  // Only the interleaved layout has source rows.
  enum class Layout : uint8_t { plain, interleaved };

  struct Row {
    debuginfo::ListingRow::Kind kind{};
    InstructionId instruction = 0;  // The one that the row is, or leads up to.
    uint32_t frame = 0;             // For a source row, which of its frames; 0 is the innermost.
  };

  // Takes the rows in order. An instruction's source rows end with its innermost frame's.
  void add(debuginfo::ListingRow::Kind kind);

  size_t size(Layout layout) const { return sizes_[static_cast<size_t>(layout)]; }
  Row at(Layout layout, size_t row) const;

  // Returns the first row that leads up to the instruction; the size for one past the last.
  size_t first_row_of(Layout layout, uint64_t instruction) const;

 private:
  // The rows that come before an instruction's own.
  struct Lead {
    uint32_t has_function : 1 = 0;
    uint32_t has_block : 1 = 0;
    uint32_t sources : 30 = 0;

    size_t row_count(Layout layout) const {
      return has_function + has_block + (layout == Layout::interleaved ? sources : 0) + 1;
    }
  };

  static constexpr size_t instructions_between_marks = 32;

  std::deque<Lead> leads_;
  Lead next_;
  std::array<size_t, 2> sizes_{};
  std::array<std::vector<size_t>, 2> marks_;  // The first rows of every so many instructions.
};

}  // namespace limn::query
