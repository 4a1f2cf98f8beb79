#include "trace/call_stack.h"

#include <algorithm>
#include <functional>
#include <ranges>

namespace limn::trace {
namespace {

void push(CallStack& stack, const Call& call) {
  if (stack.size() == max_call_depth) {
    stack.erase(stack.begin(), stack.begin() + (max_call_depth / 2));
  }
  stack.push_back(call);
}

// After a trap, its instruction may be tried again.
bool resumes_at(const Call& call, Address address) {
  return address == call.site->address + call.site->size ||
         (call.is_trap && address == call.site->address);
}

// Returns whether any call matched.
template <typename Matches>
bool pop_through(CallStack& stack, Matches matches) {
  const auto found = std::ranges::find_if(std::views::reverse(stack), matches);
  if (found == stack.rend()) {
    return false;
  }
  stack.erase(std::prev(found.base()), stack.end());
  return true;
}

// A return to somewhere else is a `longjmp` or an exception, which lands in one of the callers; or
// it leaves a function that unknown code had called.
void leave(CallStack& stack, const Site& to) {
  const auto is_in_caller = [&](const Call& call) {
    return !to.function().empty() && call.site->function() == to.function();
  };
  if (pop_through(stack, [&](const Call& call) { return resumes_at(call, to.address); }) ||
      pop_through(stack, is_in_caller)) {
    return;
  }
  if (to.flow != Flow::unknown && !stack.empty() && !stack.back().is_trap) {
    stack.pop_back();
  }
}

}  // namespace

void follow_jump(CallStack& stack, const Site& from, uint64_t step, const Site& to) {
  const bool is_marked = to.has(Site::follows_trap);
  const bool resumes = !stack.empty() && resumes_at(stack.back(), to.address);
  bool is_trap = is_marked;
  switch (from.flow) {
    case Flow::call:
    case Flow::conditional_call:
      push(stack, {.site = &from, .step = step});
      break;
    case Flow::leave:
      leave(stack, to);
      break;
    case Flow::leave_trap:
      pop_through(stack, std::mem_fn(&Call::is_trap));
      break;
    case Flow::unknown:
      stack.resize(stack.size() - (resumes && !is_marked ? 1 : 0));
      break;
    case Flow::plain:
      // Linux returns from a signal by a system call. x86 repeats a string instruction in place.
      if (resumes && stack.back().is_trap && !is_marked) {
        stack.pop_back();
      } else if (from.size != 0 && to.address != from.address) {
        is_trap = true;
      }
      break;
    case Flow::branch:
      break;
  }
  if (is_trap) {
    push(stack, {.site = &from, .step = step, .is_trap = true});
  }
}

}  // namespace limn::trace
