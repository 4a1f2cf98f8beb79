#pragma once

// The types that differ between systems. Each system's header has these:
//
//   cpu::Frame, cpu::take_own_frame   Where a walk starts
//   Walker                            Follows the stack
//   Guard                             Lets a report outlive its own faults and hangs
//   NoSignals                         Keeps handlers off a side stack
//   mark_thread_reported, is_thread_reported
//
// The functions that differ are declared in this folder, and defined in each system's.
#if defined(_WIN32)
#include "debug/windows/native.h"
#elif defined(__APPLE__)
#include "debug/macos/native.h"
#else
#include "debug/linux/native.h"
#endif
