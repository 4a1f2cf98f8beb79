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

// Code that neither the log nor a program describes, such as a shared library's.
bool is_opaque(const Site& site) {
  return site.flow == Flow::unknown && site.function().empty() && site.text.empty();
}

// A `longjmp` or an exception lands in the middle of one of the callers. Returns whether this did.
bool land(CallStack& stack, const Site& to) {
  return !to.function().empty() && !to.has(Site::starts_function) &&
         pop_through(stack,
                     [&](const Call& call) { return call.site->function() == to.function(); });
}

void leave(CallStack& stack, const Site& to) {
  if (pop_through(stack, [&](const Call& call) { return resumes_at(call, to.address); }) ||
      land(stack, to) || stack.empty() || stack.back().is_trap) {
    return;
  }
  if (to.flow != Flow::unknown || is_opaque(*stack.back().site)) {
    stack.pop_back();
  }
}

void jump(CallStack& stack, const Site& from, const Site& to) {
  if (from.function().data() != to.function().data()) {
    land(stack, to);
  }
}

void follow_unknown(CallStack& stack, const Site& from, uint64_t step, const Site& to) {
  if (stack.empty()) {
    return;
  }
  if (!is_opaque(*stack.back().site) && resumes_at(stack.back(), to.address)) {
    stack.pop_back();
  } else if (is_opaque(from) && to.has(Site::starts_function) && to.flow != Flow::unknown) {
    push(stack, {.site = &from, .step = step});
  } else {
    jump(stack, from, to);
  }
}

}  // namespace

void follow_jump(CallStack& stack, const Site& from, uint64_t step, const Site& to) {
  if (to.has(Site::starts_thread)) {
    stack.clear();
    return;
  }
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
      if (!is_marked) {
        follow_unknown(stack, from, step, to);
      }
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
      if (!is_marked) {
        jump(stack, from, to);
      }
      break;
  }
  if (is_trap) {
    push(stack, {.site = &from, .step = step, .is_trap = true});
  }
}

}  // namespace limn::trace
