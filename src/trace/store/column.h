#pragma once

#include <bit>
#include <cstring>
#include <string_view>
#include <vector>

#include "trace/store/numbers.h"

namespace limn::trace {

// One column of a chunk that is being made. It writes whole words and then steps over the bytes
// that count, which is several times as fast as appending to a string.
class Column {
 public:
  // Adds many differences, with the column's end in a register meanwhile.
  class Run {
   public:
    Run(Column& column, size_t most_values)
        : column_(column),
          end_(column.make_room(most_values * longest_number)),
          last_(column.last_) {}
    ~Run() {
      column_.end_ = end_;
      column_.last_ = last_;
    }
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;

    void add_difference(uint64_t value, uint64_t bias) {
      end_ = write_number(end_, fold_sign(value - std::exchange(last_, value)) + bias);
    }

   private:
    Column& column_;
    char* end_;
    uint64_t last_;
  };

  Column() = default;
  Column(Column&&) = default;
  Column& operator=(Column&&) = default;

  std::string_view bytes() const { return {room_.data(), end_}; }
  uint64_t last() const { return last_; }

  void clear() {
    end_ = room_.data();
    last_ = 0;
  }

  // Adds the low bytes of the value.
  void add_raw(uint64_t value, size_t size) {
    char* const end = make_room(sizeof value);
    end_ = end + size;
    std::memcpy(end, &value, sizeof value);
  }

  void add_number(uint64_t number) { end_ = write_number(make_room(longest_number), number); }

  // Adds the value's distance from the one before, plus `bias`.
  void add_difference(uint64_t value, uint64_t bias = 0) {
    add_number(fold_sign(value - std::exchange(last_, value)) + bias);
  }

  // Adds `count` values, each of which is 1 more than the one before.
  void add_increments(size_t count) {
    end_ = std::fill_n(make_room(count), count, fold_sign(1));
    last_ += count;
  }

 private:
  // This takes in what the last whole word may reach beyond a number.
  static constexpr size_t longest_number = 16;

  // Writes LEB128, and returns its end. The lengths of random numbers cannot be predicted, so up to
  // 5 bytes are made without a loop.
  static char* write_number(char* out, uint64_t number) {
    if (number < 0x80) [[likely]] {
      *out = static_cast<char>(number);
      return out + 1;
    }
    for (; number >> 35 != 0; number >>= 7) {
      *out++ = static_cast<char>(number | 0x80);
    }
    uint64_t spread = 0;
    for (unsigned byte = 0; byte < 5; ++byte) {
      spread |= (number << byte) & (uint64_t{0x7f} << (8 * byte));
    }
    const unsigned more = (std::bit_width(spread) - 1) / 8;
    spread |= 0x80808080 & ((uint64_t{1} << (8 * more)) - 1);
    std::memcpy(out, &spread, sizeof spread);
    return out + more + 1;
  }

  // Returns the end.
  char* make_room(size_t size) {
    if (static_cast<size_t>(room_.data() + room_.size() - end_) < size) [[unlikely]] {
      grow(size);
    }
    return end_;
  }

  [[gnu::noinline]] void grow(size_t more) {
    const size_t size = bytes().size();
    room_.resize(2 * (size + more));
    end_ = room_.data() + size;
  }

  std::vector<char> room_;
  char* end_ = nullptr;
  uint64_t last_ = 0;
};

}  // namespace limn::trace
