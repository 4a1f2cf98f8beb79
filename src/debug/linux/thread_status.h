#pragma once

#include "debug/thread_stacks.h"

// What /proc tells of this process's threads.
namespace limn::debug {

// Adds the id and the name of each thread but the caller, by rising id. Returns false if they
// cannot all be listed.
bool list_other_threads(ArenaList<ThreadStack>& threads);

enum class Reception : uint8_t {
  open,
  blocked,  // Or the thread would take the signal for itself, in `sigwait`.
  ended,
};

Reception reception_of(int thread, int signal);

}  // namespace limn::debug
