#pragma once

#include <vector>

#include "trace/store/store.h"

namespace limn::query {

class Run;

// Memory that a system call may have written. A log of one process shows the call as one step, and
// has none of the kernel's stores. Nor has a log of registers what is pushed on the way to a
// handler.
struct SystemStore {
  uint64_t step = 0;
  uint64_t time = 0;
  Range range;
};

bool may_follow_unlogged_push(const trace::Site& site);

// Returns the system stores of the chunk's steps, in order. A call whose handler is in the log has
// none.
std::vector<SystemStore> find_system_stores(const Run& run, const trace::Chunk& chunk);

}  // namespace limn::query
