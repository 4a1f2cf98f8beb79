#include "debug/linux/own_memory.h"

#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "debug/linux/checked_table.h"
#include "debug/linux/cpu.h"

namespace limn::debug {
namespace {

// No Linux has smaller pages.
constexpr unsigned page_bits = 12;
constexpr uint64_t page_size = uint64_t{1} << page_bits;
// A read further above the window than this is taken to be on another stack.
constexpr uint64_t widest_gap = uint64_t{1} << 20;

// A stack is packed as its first page's number, then its count of pages.
constexpr unsigned count_bits = 20;

// Thread-local storage would do, but in a library that `dlopen` loaded its first use allocates.
using Stacks = CheckedTable<10>;
constinit Stacks stacks_of_threads;

Address page_of(Address address) {
  return address & ~(page_size - 1);
}

}  // namespace

// The kernel copies the new signal mask in before it looks at the request, which is an invalid one.
// So nothing changes, and the error tells whether the copy worked.
bool is_readable(Address address) {
  constexpr int invalid_request = -1;
  constexpr size_t mask_size = 8;
  const int saved_errno = errno;
  const Address word = address & ~Address{mask_size - 1};
  const bool answer = word != 0 &&
                      syscall(SYS_rt_sigprocmask, invalid_request, word, nullptr, mask_size) != 0 &&
                      errno != EFAULT;
  errno = saved_errno;
  return answer;
}

OwnStack::OwnStack(Address own_frame) {
  const uint64_t thread = thread_key();
  uint64_t packed = 0;
  if (stacks_of_threads.find(Stacks::hashed_place(thread), thread, packed)) {
    const Address begin = packed >> count_bits << page_bits;
    remembered_ = {.begin = begin,
                   .end = begin + ((packed & ((1 << count_bits) - 1)) << page_bits)};
  }
  start_at(own_frame);
}

void OwnStack::start_at(Address address) {
  const bool is_remembered = remembered_.contains(address);
  window_.begin = is_remembered ? remembered_.begin : page_of(address);
  window_.end = is_remembered ? remembered_.end : page_of(address) + page_size;
}

bool OwnStack::widen_to(Address page) {
  while (window_.end <= page) {
    if (remembered_.contains(window_.end)) {
      window_.end = remembered_.end;
    } else if (is_readable(window_.end)) {
      window_.end += page_size;
    } else {
      return false;
    }
  }
  return true;
}

bool OwnStack::reach(Address address) {
  if (window_.contains(address)) {
    return true;
  }
  const bool is_near =
      !window_.empty() && address >= window_.end && address - window_.end < widest_gap;
  if (is_near && widen_to(page_of(address))) {
    return true;
  }
  if (!is_readable(address)) {
    return false;
  }
  start_at(address);
  return true;
}

bool OwnStack::can_read(Range range) {
  return !range.empty() && reach(range.begin) && widen_to(page_of(range.end - 1));
}

// A fiber's stack may be unmapped, so only the thread's own is kept. It is known by reaching
// without a break up to the thread's record, or for the main thread to what the kernel put on its
// stack.
void OwnStack::remember() {
  if (window_.empty() || remembered_.contains(window_.begin)) {
    return;
  }
  const auto is_near = [&](Address top) {
    return top >= window_.begin && top < window_.end + widest_gap;
  };
  const Address main_top = getauxval(AT_RANDOM);
  const Address top = is_near(main_top) ? main_top : thread_key();
  if (!is_near(top) || (top != main_top && syscall(SYS_gettid) == getpid()) ||
      !widen_to(page_of(top))) {
    return;
  }
  const uint64_t count = ((page_of(top) - window_.begin) >> page_bits) + 1;
  const uint64_t first = window_.begin >> page_bits;
  if (count >> count_bits == 0 && first >> (64 - count_bits) == 0) {
    const uint64_t thread = thread_key();
    stacks_of_threads.store(Stacks::hashed_place(thread), thread, first << count_bits | count);
  }
}

std::optional<uint64_t> OwnStack::read(Address address, uint8_t size) {
  if (!can_read({.begin = address, .end = address + size})) {
    return std::nullopt;
  }
  if (size == sizeof(uint64_t)) {
    return cpu::load<uint64_t>(address);
  }
  return Cursor(own_bytes({.begin = address, .end = address + size}), host_order).sized(size);
}

std::optional<uint64_t> OwnStack::constant_register(uint64_t number) {
  return cpu::constant_register(number);
}

}  // namespace limn::debug
