#include "debug/side_stack.h"

#include <array>
#include <atomic>

namespace limn::debug {
namespace {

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

  // Empty if there was no memory.
  std::span<std::byte> memory() const { return memory_; }

 private:
  std::span<std::byte> memory_;
};

}  // namespace

void on_side_stack(FunctionRef<void()> work) {
  const SideStack stack;
  if (stack.memory().empty()) {
    work();
  } else {
    call_on_stack(work, stack.memory());
  }
}

bool reserve_side_stacks() {
  const std::array<SideStack, spare_stacks.size()> stacks;
  return !stacks.back().memory().empty();
}

}  // namespace limn::debug
