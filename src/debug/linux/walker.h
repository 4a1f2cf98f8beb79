#pragma once

#include "debug/linux/cpu.h"
#include "debug/linux/own_memory.h"
#include "debug/trace.h"

namespace limn::debug {

// Follows this thread's stack outwards. It takes no lock and no memory.
class Walker {
 public:
  // `frame` is moved along, and must outlive the walker.
  Walker(cpu::Frame& frame, Pace pace)
      : frame_(frame),
        pace_(pace),
        stack_(pace == Pace::quick ? OwnStack(stack_pointer()) : OwnStack()) {}

  // Writes the next frames' addresses, and returns how many. It fills `out` unless the stack ends.
  size_t walk(std::span<Address> out);

  // `too_deep` while there are more frames.
  Ending ending() const { return ending_; }
  ImageSet images() const { return images_; }

  // Shortcuts drop most registers. If a frame needed one, the walk must be made again, thoroughly.
  bool lacked_register() const { return lacked_register_; }

 private:
  size_t take_shortcuts(std::span<Address> out, bool is_at_start);
  bool step(Address& out);
  bool has_shortcut_in(const Image& image);
  bool cross_signal_frame(Range code);
  void leave_frame_in(const Image& image, Range code);
  void leave_generated_frame();
  bool follow_frame_pointer();
  bool place_stack_pointer();
  bool has_no_caller_below_frame_pointer();
  void leave_unknown_frame(Ending otherwise, bool trusts_frame_pointer);
  bool apply(const dwarf::FrameRules& rules);
  bool try_guess(const dwarf::FrameRules& rules);
  Address stack_pointer() const { return frame_.registers.get(cpu::stack_pointer).value_or(0); }

  cpu::Frame& frame_;
  Pace pace_;
  OwnStack stack_;
  uint64_t salt_ = 0;
  ImageSet images_;
  Ending ending_ = Ending::too_deep;
  bool lacked_register_ = false;
};

}  // namespace limn::debug
