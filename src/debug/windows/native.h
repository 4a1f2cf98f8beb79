#pragma once

#include "debug/windows/guard.h"
#include "debug/windows/walker.h"

namespace limn::debug {

// No handler interrupts a thread here.
struct [[maybe_unused]] NoSignals {};

// After its report a thread goes on to earlier handlers and to `abort`, where it must not be
// reported again.
void mark_thread_reported();
bool is_thread_reported();

}  // namespace limn::debug
