#pragma once

#include <windows.h>

#include "debug/trace.h"

namespace limn::debug {
namespace cpu {

// Where a walk is.
struct Frame {
  CONTEXT context;
  Range stack;
  bool is_interrupted = false;  // Else the context's address is a return address.
};

// The part of this thread's stack that has been used.
Range own_stack();
void set_own_stack(Range stack);

// Later headers of MinGW declare that this returns twice, and GCC inlines no caller of such a
// function.
extern "C" void capture_context(CONTEXT* context) __asm__("RtlCaptureContext");

// The frame of the function that this is inlined into, which must not return while it is used.
[[gnu::always_inline]] inline void take_own_frame(Frame& frame) {
  capture_context(&frame.context);
  frame.stack = own_stack();
}

}  // namespace cpu

// Follows a stack outwards by the system's unwinder, which knows the tables of JIT compilers too.
// `CaptureStackBackTrace` could not start at a fault, and does not say why it stopped.
class Walker {
 public:
  // `frame` is moved along, and must outlive the walker.
  Walker(cpu::Frame& frame, Pace /*pace*/) : frame_(frame) {}

  // Writes the next frames' addresses, and returns how many. It fills `out` unless the stack ends.
  size_t walk(std::span<Address> out);

  // `too_deep` while there are more frames.
  Ending ending() const { return ending_; }
  ImageSet images() const { return images_; }
  static bool lacked_register() { return false; }

 private:
  void leave_frame(Address address);

  cpu::Frame& frame_;
  Range last_image_;
  ImageSet images_;
  Ending ending_ = Ending::too_deep;
};

}  // namespace limn::debug
