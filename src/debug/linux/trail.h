#pragma once

#include <array>
#include <atomic>
#include <span>

#include "debug/linux/cpu.h"
#include "limn/debug.h"

namespace limn::debug {

// The words of the stack that a whole walk has read. In a walk each load waits for the one before
// it. But a capture that is in a loop has the same stack each time, and to see that these words are
// still there takes only loads that do not wait.
class Trail {
 public:
  static constexpr size_t capacity = 1 + LIMN_BACKTRACE_CAPACITY;

  struct Start {
    Address stack_pointer = 0;
    Address frame_pointer = 0;
    Address resume = 0;
  };

  struct Word {
    Address place = 0;  // It is 0 for the frame pointer that the walk started with.
    Address value = 0;
  };

  // Holds this thread's trail, or one that it shares with another thread, unless that is in use.
  class Lease {
   public:
    Lease();
    ~Lease();
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    Trail* get() const { return trail_; }

   private:
    Trail* trail_;
  };

  // If the walk from `start` would be the recorded one, writes its addresses and returns their
  // count. Else it returns 0. The stack can be read from the start up to `window_end`.
  size_t repeat(const Start& start, Address window_end, std::span<Address> out) const;

  // A walk is recorded by these four, in this order. It has at most `capacity` frames.
  void begin(const Start& start) {
    start_ = start;
    frame_count_ = 0;
    pointer_count_ = 0;
  }
  void note_frame_pointer(Word word) { frame_pointers_[pointer_count_++] = word; }
  void note_return_address(size_t frame, Word word) { return_addresses_[frame] = word; }
  void end(size_t frame_count, Address stack_end) {
    frame_count_ = frame_count;
    stack_end_ = stack_end;
  }

 private:
  std::atomic<bool> is_leased_ = false;
  Start start_;
  Address stack_end_ = 0;
  size_t frame_count_ = 0;  // It is 0 unless the walk was whole.
  size_t pointer_count_ = 0;
  std::array<Word, capacity> return_addresses_{};  // The outermost frame has none.
  std::array<Word, capacity> frame_pointers_{};    // Only those by which a frame was found.
};

}  // namespace limn::debug
