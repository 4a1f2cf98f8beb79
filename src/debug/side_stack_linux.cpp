#include <sys/mman.h>

#include <array>
#include <atomic>

#include "debug/cpu.h"
#include "debug/interruptions.h"
#include "debug/side_stack.h"

namespace limn::debug {
namespace {

// It is a whole number of pages everywhere, and wider than any of our frames.
constexpr size_t guard_size = size_t{64} << 10;
constexpr size_t side_stack_size = size_t{1} << 20;

// A crash is described on one side stack, reported on a second and resolved on a third.
constinit std::array<std::atomic<std::byte*>, 3> spare_stacks{};

class SideStack {
 public:
  SideStack() {
    for (std::atomic<std::byte*>& spare : spare_stacks) {
      if (std::byte* start = spare.exchange(nullptr)) {
        memory_ = {start, side_stack_size};
        return;
      }
    }
    memory_ = map_stack(side_stack_size);
  }

  ~SideStack() {
    for (std::atomic<std::byte*>& spare : spare_stacks) {
      std::byte* none = nullptr;
      if (spare.compare_exchange_strong(none, memory_.data())) {
        return;
      }
    }
    unmap_stack(memory_);
  }

  SideStack(const SideStack&) = delete;
  SideStack& operator=(const SideStack&) = delete;

  // Null if there was no memory.
  std::byte* top() const { return memory_.data() + memory_.size(); }

 private:
  std::span<std::byte> memory_;
};

}  // namespace

std::span<std::byte> map_stack(size_t size) {
  void* start = mmap(nullptr, guard_size + size, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (start == MAP_FAILED) {
    return {};
  }
  const std::span stack(static_cast<std::byte*>(start) + guard_size, size);
  if (mprotect(stack.data(), size, PROT_READ | PROT_WRITE) != 0) {
    unmap_stack(stack);
    return {};
  }
  return stack;
}

void unmap_stack(std::span<std::byte> stack) {
  if (!stack.empty()) {
    munmap(stack.data() - guard_size, guard_size + stack.size());
  }
}

void on_side_stack(FunctionRef<void()> work) {
  const NoCancelling no_cancelling;
  const SideStack stack;
  if (stack.top() == nullptr) {
    work();
    return;
  }
  const auto run = [](void* context) { (*static_cast<FunctionRef<void()>*>(context))(); };
  limn_detail_call_on_stack(&work, run, stack.top());
}

bool reserve_side_stacks() {
  const std::array<SideStack, spare_stacks.size()> stacks;
  return stacks.back().top() != nullptr;
}

}  // namespace limn::debug
