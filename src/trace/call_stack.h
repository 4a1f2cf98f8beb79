#pragma once

#include <vector>

#include "trace/site.h"

namespace limn::trace {

constexpr size_t max_call_depth = 4096;

struct Call {
  const Site* site = nullptr;  // The call; for a trap, the last instruction before it.
  uint64_t step = 0;
  bool is_trap = false;

  bool operator==(const Call&) const = default;
};

// The calls and traps that have not yet returned, the outermost first. It follows the instructions,
// so it needs no memory and no unwind tables. Beyond the limit, the outer half is forgotten.
using CallStack = std::vector<Call>;

// Changes the stack for the way from `from`, which was step number `step`, to `to`.
void follow_jump(CallStack& stack, const Site& from, uint64_t step, const Site& to);

// Most instructions just lead to the next.
inline void follow(CallStack& stack, const Site& from, uint64_t step, const Site& to) {
  if (from.flow == Flow::call || to.address != from.address + from.size ||
      to.has(Site::follows_trap)) {
    follow_jump(stack, from, step, to);
  }
}

}  // namespace limn::trace
