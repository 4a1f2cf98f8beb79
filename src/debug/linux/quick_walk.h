#pragma once

#include <span>

#include "debug/linux/shortcuts.h"

namespace limn::debug {

// The part of a walk that needs only shortcuts.
struct QuickWalk {
  // Writes the next frames' addresses, and returns how many. It stops before anything unusual.
  size_t follow(const Shortcuts& shortcuts, std::span<Address> out);

  // Does the same, sooner if this thread's last such walk had the same stack. `salt` is 0.
  size_t repeat_or_follow(const Shortcuts& shortcuts, std::span<Address> out);

  Address stack_pointer = 0;
  Address frame_pointer = 0;
  Address resume = 0;      // The return address that leads into the next frame.
  Address window_end = 0;  // The stack can be read up to here.
  uint64_t salt = 0;
  bool is_complete = false;  // The members above are then out of date.
};

}  // namespace limn::debug
