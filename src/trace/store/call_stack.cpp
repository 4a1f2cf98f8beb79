#include "trace/store/call_stack.h"

#include <algorithm>
#include <ranges>

namespace limn::trace {
namespace {

// Searching this many calls costs less than keeping an index of them.
constexpr size_t shallow_depth = 64;

// After a trap, its instruction may be tried again.
bool resumes_at(const Call& call, Address address) {
  return address == call.site->address + call.site->size ||
         (call.is_trap && address == call.site->address);
}

// Code that neither the log nor a program describes, such as a shared library's.
bool is_opaque(const Site& site) {
  return site.flow == Flow::unknown && site.function().empty() && site.text.empty();
}

// A `longjmp` or an exception lands in the middle of one of the callers. Returns whether this did.
bool land(CallStack& stack, const Site& to) {
  return !to.function().empty() && !to.has(Site::starts_function) &&
         stack.pop_through(
             [&](const Call& call) { return call.site->function() == to.function(); });
}

// Where a trap follows the return, the place that it went to is not seen.
void leave(CallStack& stack, const Site& to) {
  if (to.has(Site::follows_trap)) {
    if (!stack.inner().empty() && !stack.inner().back().is_trap) {
      stack.pop();
    }
    return;
  }
  if (stack.pop_through([&](const Call& call) { return resumes_at(call, to.address); }) ||
      land(stack, to) || stack.inner().empty() || stack.inner().back().is_trap) {
    return;
  }
  if (to.flow != Flow::unknown || is_opaque(*stack.inner().back().site)) {
    stack.pop();
  }
}

// A handler that finds another interrupt waiting goes straight on to that one's handler, so the
// interrupted code stays interrupted. Returns whether a trap that the log marks is still to be
// pushed.
bool leave_either(CallStack& stack, const Site& to) {
  const bool is_marked = to.has(Site::follows_trap);
  if (stack.inner().empty() || !stack.inner().back().is_trap) {
    leave(stack, to);
    return is_marked;
  }
  const Call& trap = stack.inner().back();
  const bool is_chained =
      is_marked || (trap.site->flow == Flow::plain && trap.site->size != 0 &&
                    !resumes_at(trap, to.address) && to.has(Site::starts_function));
  if (!is_chained) {
    stack.pop();
  }
  return false;
}

void jump(CallStack& stack, const Site& from, const Site& to) {
  if (from.function().data() != to.function().data()) {
    land(stack, to);
  }
}

void follow_unknown(CallStack& stack, const Site& from, uint64_t step, const Site& to) {
  if (stack.inner().empty()) {
    return;
  }
  if (!is_opaque(*stack.inner().back().site) && resumes_at(stack.inner().back(), to.address)) {
    stack.pop();
  } else if (is_opaque(from) && to.has(Site::starts_function) && to.flow != Flow::unknown) {
    stack.push({.site = &from, .step = step});
  } else {
    jump(stack, from, to);
  }
}

}  // namespace

size_t CallStack::depth_before(uint64_t step) const {
  return outer_count_ + (std::ranges::lower_bound(inner_, step, {}, &Call::step) - inner_.begin());
}

void CallStack::assign(const LinkedCall* innermost) {
  cut_to(0);
  for (const LinkedCall* link = innermost; link != nullptr; link = link->caller) {
    inner_.push_back(link->call);
  }
  std::ranges::reverse(inner_);
}

void CallStack::cut_to(size_t count) {
  if (count < outer_count_ || count > depth()) {
    outer_count_ = count;
  }
  inner_.resize(count - outer_count_);
  indexed_count_ = std::min(indexed_count_, inner_.size());
}

bool CallStack::pop_through(FunctionRef<bool(const Call&)> matches) {
  for (size_t passed = 0; passed < inner_.size(); ++passed) {
    if (matches(inner_[inner_.size() - 1 - passed])) {
      cut_to(depth() - 1 - passed);
      return true;
    }
    if (passed == shallow_depth && !has_any(matches)) {
      break;
    }
  }
  return false;
}

bool CallStack::has_any(FunctionRef<bool(const Call&)> matches) {
  std::erase_if(first_places_, [&](const auto& entry) { return entry.second >= indexed_count_; });
  for (; indexed_count_ < inner_.size(); ++indexed_count_) {
    const Call& call = inner_[indexed_count_];
    first_places_.try_emplace({call.site, call.is_trap}, indexed_count_);
  }
  return std::ranges::any_of(std::views::values(first_places_),
                             [&](size_t place) { return matches(inner_[place]); });
}

void follow_jump(CallStack& stack, const Site& from, uint64_t step, const Site& to) {
  if (to.has(Site::starts_thread)) {
    stack.cut_to(0);
    return;
  }
  const bool is_marked = to.has(Site::follows_trap);
  const bool resumes = !stack.inner().empty() && resumes_at(stack.inner().back(), to.address);
  bool is_trap = is_marked;
  switch (from.flow) {
    case Flow::call:
    case Flow::conditional_call:
      stack.push({.site = &from, .step = step});
      break;
    case Flow::leave:
      leave(stack, to);
      break;
    case Flow::leave_either:
      is_trap = leave_either(stack, to);
      break;
    case Flow::leave_trap:
      stack.pop_through([](const Call& call) { return call.is_trap; });
      break;
    case Flow::unknown:
      if (!is_marked) {
        follow_unknown(stack, from, step, to);
      }
      break;
    case Flow::plain:
      // Linux returns from a signal by a system call. x86 repeats a string instruction in place.
      if (resumes && stack.inner().back().is_trap && !is_marked) {
        stack.pop();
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
    stack.push({.site = &from, .step = step, .is_trap = true});
  }
}

}  // namespace limn::trace
