#pragma once

#include <algorithm>
#include <array>

#include "base/core/cursor.h"

// A block packs its rows into bits. Each field has one width throughout the block, and counts from
// its least value there. So any row can be read without those before it, and without a branch.
namespace limn::symbolize::index {

enum RowField : uint8_t {
  start_field,  // It counts from the block's address.
  call_field,
  file_field,
  line_field,
  column_field,
  discriminator_field,
  extras_field,
  field_count,
};

using RowFields = std::array<uint32_t, field_count>;

constexpr size_t most_rows_in_a_block = 32;

// A field is read as a whole word, so this many bytes follow the last block.
constexpr size_t row_padding = sizeof(uint64_t);

class RowBlock {
 public:
  // A block starts with its count of rows, and each field's width and least value.
  static constexpr size_t header_size = 1 + field_count + sizeof(RowFields);
  static constexpr size_t largest_size =
      header_size + (most_rows_in_a_block * sizeof(RowFields)) + row_padding;

  // If `cursor` has failed after this, no row may be read.
  explicit RowBlock(Cursor& cursor) : count_(cursor.u8()) {
    for (Field& field : fields_) {
      field = {.position = row_width_, .width = cursor.u8(), .least = cursor.u32()};
      row_width_ += field.width;
    }
    bits_ = cursor.bytes((((count_ * row_width_) + 7) / 8) + row_padding);
    if (count_ == 0 || std::ranges::max(fields_, {}, &Field::width).width > 32) {
      cursor.fail();
    }
  }

  size_t count() const { return count_; }

  uint32_t get(size_t row, RowField name) const {
    const Field& field = fields_[name];
    const size_t bit = (row * row_width_) + field.position;
    const uint64_t word = Cursor(bits_.subspan(bit / 8, row_padding), ByteOrder::little).u64();
    const uint64_t mask = (uint64_t{1} << field.width) - 1;
    return field.least + static_cast<uint32_t>((word >> (bit % 8)) & mask);
  }

  // Returns the last row that starts at or below `offset`.
  size_t find(uint64_t offset) const {
    size_t low = 0;
    for (size_t count = count_; count > 1; count -= count / 2) {
      low += get(low + (count / 2), start_field) <= offset ? count / 2 : 0;
    }
    return low;
  }

 private:
  struct Field {
    uint32_t position = 0;
    uint32_t width = 0;
    uint32_t least = 0;
  };

  size_t count_;
  uint32_t row_width_ = 0;
  std::array<Field, field_count> fields_;
  Bytes bits_;
};

}  // namespace limn::symbolize::index
