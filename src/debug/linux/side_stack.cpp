#include "debug/side_stack.h"

#include <sys/mman.h>

#include "debug/linux/cpu.h"
#include "debug/posix/interruptions.h"

namespace limn::debug {

std::span<std::byte> map_stack(size_t size) {
  void* start = mmap(nullptr, stack_guard_size + size, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (start == MAP_FAILED) {
    return {};
  }
  const std::span stack(static_cast<std::byte*>(start) + stack_guard_size, size);
  if (mprotect(stack.data(), size, PROT_READ | PROT_WRITE) != 0) {
    unmap_stack(stack);
    return {};
  }
  return stack;
}

void unmap_stack(std::span<std::byte> stack) {
  if (!stack.empty()) {
    munmap(stack.data() - stack_guard_size, stack_guard_size + stack.size());
  }
}

void call_on_stack(FunctionRef<void()> work, std::span<std::byte> stack) {
  const NoCancelling no_cancelling;
  const auto run = [](void* context) { (*static_cast<FunctionRef<void()>*>(context))(); };
  limn_detail_call_on_stack(&work, run, stack.data() + stack.size());
}

}  // namespace limn::debug
