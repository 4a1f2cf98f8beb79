#pragma once

#include <chrono>

#include "debug/macos/walker.h"
#include "debug/outcome.h"
#include "debug/posix/interruptions.h"

// There is no crash handler here: the system writes a report of every crash. So only a panic makes
// a report, in a process that is still sound.
namespace limn::debug {

struct Guard {
  static Outcome run(std::chrono::milliseconds /*time_limit*/, FunctionRef<void()> work) {
    work();
    return Outcome::finished;
  }
};

inline void mark_thread_reported() {}

}  // namespace limn::debug
