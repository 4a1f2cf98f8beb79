#pragma once

#include <cstddef>
#include <cstdint>

namespace limn::arch {

// Says where each 4 bytes of a result come from, among the first 32 bytes of two terms.
class Shuffle {
 public:
  struct Source {
    size_t term = 0;
    size_t byte = 0;
  };

  static constexpr size_t piece_size = 4;
  static constexpr size_t widest = 32;

  explicit Shuffle(int64_t code = 0) : code_(code) {}

  // Makes the shuffle of a result of `size` bytes. `choose` takes the index of one of its lanes,
  // and returns the term and the index of the lane there.
  template <typename Choose>
  static Shuffle of_lanes(size_t size, size_t lane_size, Choose choose) {
    Shuffle shuffle;
    for (size_t byte = 0; byte < size && byte < widest; byte += piece_size) {
      const auto [term, lane] = choose(byte / lane_size);
      const uint64_t piece = (((lane * lane_size) + (byte % lane_size)) % widest) / piece_size;
      shuffle.code_ |= (piece | (term != 0 ? second_term : 0)) << shift_of(byte);
    }
    return shuffle;
  }

  int64_t code() const { return static_cast<int64_t>(code_); }

  Source source_of(size_t byte) const {
    const uint64_t digit = code_ >> shift_of(byte % widest);
    return {.term = (digit & second_term) != 0 ? 1U : 0U,
            .byte = ((digit % second_term) * piece_size) + (byte % piece_size)};
  }

 private:
  // The code has a hex digit for each piece: the source's piece, plus this if it is in the second
  // term.
  static constexpr uint64_t second_term = 8;

  static size_t shift_of(size_t byte) { return 4 * (byte / piece_size); }

  uint64_t code_;
};

}  // namespace limn::arch
