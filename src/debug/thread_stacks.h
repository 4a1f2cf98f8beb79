#pragma once

#include <chrono>
#include <span>

#include "base/core/arena_list.h"
#include "base/core/fixed_string.h"
#include "base/core/palette.h"
#include "base/core/sink.h"
#include "debug/trace.h"
#include "limn/debug.hpp"

// The stacks of all threads. Nothing here uses the heap.
namespace limn::debug {

struct ThreadStack {
  int id = 0;
  FixedString<64> name;
  ThreadState state = ThreadState::silent;
  limn_backtrace trace{};
};

struct ThreadInquiry {
  std::chrono::milliseconds time_limit = default_thread_time_limit;
  // The question interrupts a thread's sleep. During a crash report it must not go on from there,
  // perhaps to end the process, so it stays where it has answered.
  bool is_for_crash = false;
};

// Adds each thread but the caller, by rising id. Returns false if they cannot all be listed.
bool ask_other_threads(const ThreadInquiry& inquiry, ArenaList<ThreadStack>& threads);

// Threads that have the same stack, or lack one for the same reason.
using ThreadGroup = std::span<const ThreadStack* const>;

// The groups are in the order of their first threads.
std::span<const ThreadGroup> group_threads(std::span<const ThreadStack> threads, Arena& arena);

// `threads 12, 13 (worker), 15 (io):`, and a second line if they have no stack, that says why.
void write_thread_heading(Sink& out, ThreadGroup group, const Palette& palette);

void write_unlisted_threads(Sink& out);

}  // namespace limn::debug
