#pragma once

#include <atomic>
#include <span>

#include "base/core/lock.h"
#include "object/decompressor.h"

namespace limn::object {

// The blocks of a decompressed section, whose memory can be given up and filled again.
//
// A stream can be decompressed only from its start, so each block has a copy of the decompressor as
// it was at that block's start.
class ReleasableBlocks {
 public:
  // A copy of ISA-L's state is a fiftieth of this, and filling it takes about 10 ms.
  static constexpr uint64_t block_size = uint64_t{4} << 20;

  ReleasableBlocks(Arena& arena, Bytes contents);

  // The thread that decompresses calls it before each piece.
  void note_progress(const Decompressor& decompressor, uint64_t produced);

  // Releases the blocks that end at or before `end`. Nobody may be reading the contents. One that
  // has been filled again stays, since it is likely to be needed more often.
  void release_before(uint64_t end);

  // Releases those too.
  void release_all_before(uint64_t end) {
    passed_ = 0;
    release_before(end);
  }

  // Fills the released blocks that have any of these bytes. Any thread may call it.
  void restore(uint64_t begin, uint64_t end) {
    const uint64_t last = std::min(end, passed_ * block_size);
    for (uint64_t index = begin / block_size; index * block_size < last; ++index) {
      if (blocks_[index].is_released.load(std::memory_order_acquire)) [[unlikely]] {
        fill(index);
      }
    }
  }

 private:
  struct Block {
    const Decompressor* start = nullptr;  // Null if the decompressor cannot be copied.
    std::atomic<bool> is_released = false;
  };

  Bytes bytes_of(size_t index) const;
  void fill(size_t index);

  Arena* arena_;
  Bytes contents_;
  std::span<Block> blocks_;
  uint64_t passed_ = 0;  // How many of them `release_before` has dealt with.
  Lock lock_;
};

}  // namespace limn::object
