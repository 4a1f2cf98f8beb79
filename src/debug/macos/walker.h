#pragma once

#include <bit>

#include "debug/trace.h"

namespace limn::debug {
namespace cpu {

// Where a walk is.
struct Frame {
  Address address = 0;
  Address record = 0;  // The frame pointer, at which are the caller's and the return address.
};

[[gnu::noinline]] Address address_of_call();

// The frame of the function that this is inlined into, which must not return while it is used.
[[gnu::always_inline]] inline void take_own_frame(Frame& frame) {
  frame.address = address_of_call();
  frame.record = std::bit_cast<Address>(__builtin_frame_address(0));
}

}  // namespace cpu

// Follows this thread's frame pointers, which Apple's compilers keep on both processors.
class Walker {
 public:
  // `frame` is moved along, and must outlive the walker.
  Walker(cpu::Frame& frame, Pace pace);

  // Writes the next frames' addresses, and returns how many. It fills `out` unless the stack ends.
  size_t walk(std::span<Address> out);

  // `too_deep` while there are more frames.
  Ending ending() const { return ending_; }

  // Asking the loader would take its lock, so any library may be meant.
  static ImageSet images() { return ImageSet(~uint64_t{0}); }
  static bool lacked_register() { return false; }

 private:
  void leave_frame();

  cpu::Frame& frame_;
  Range stack_;
  Ending ending_ = Ending::too_deep;
};

}  // namespace limn::debug
