#pragma once

#include <array>

#include "debug/native.h"
#include "debug/trace.h"

namespace limn::debug {

// The stack of a crash, however deep: both its ends, and the count of the frames between them.
class DeepTrace {
 public:
  static constexpr size_t head_size = 256;
  static constexpr size_t tail_size = 64;
  static constexpr size_t capacity = head_size + (2 * tail_size);

  void walk(const cpu::Frame& start);

  // What the walk found, even if it was broken off. If frames were dropped, so are those around
  // them that only repeat a recursion.
  Trace finish(size_t own_count);

 private:
  void walk_at(const cpu::Frame& start, bool is_thorough);
  void drop_repeats(Trace& trace);

  std::array<Address, capacity> addresses_{};
  size_t count_ = 0;
  uint64_t omitted_ = 0;
  Ending ending_ = Ending::corrupt;
  ImageSet images_;
  bool lacked_register_ = false;
};

}  // namespace limn::debug
