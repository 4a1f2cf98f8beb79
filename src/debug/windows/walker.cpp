#include "debug/windows/walker.h"

#include <bit>
#include <utility>

namespace limn::debug {
namespace {

const RUNTIME_FUNCTION* find_function(Address address) {
  DWORD64 base = 0;
  return RtlLookupFunctionEntry(address, &base, nullptr);
}

// Where the return address is, in code without a table. It is on top, but for MinGW's
// `___chkstk_ms`, which probes for each large frame with two registers pushed.
Address find_return_slot(Address top, Range stack) {
  constexpr Address most_pushed = 2 * sizeof(Address);
  for (Address slot = top; slot <= top + most_pushed && stack.contains(slot); slot += sizeof slot) {
    if (find_function(*std::bit_cast<const Address*>(slot) - 1) != nullptr) {
      return slot;
    }
  }
  return top;
}

constinit const RUNTIME_FUNCTION* thread_entry = nullptr;
constinit const RUNTIME_FUNCTION* exception_entry = nullptr;

[[gnu::constructor(101)]] void find_entries() {
  const auto find = [](const char* name) {
    return find_function(
        std::bit_cast<Address>(GetProcAddress(GetModuleHandleW(L"ntdll.dll"), name)));
  };
  thread_entry = find("RtlUserThreadStart");
  exception_entry = find("KiUserExceptionDispatcher");
}

}  // namespace

// The function at the bottom of every stack. Under Wine, an unwinder finds junk below it.
bool is_program_entry(Address address) {
  return thread_entry != nullptr && find_function(address) == thread_entry;
}

// The thread's own record, at `gs`, starts with its stack's two ends.
Range cpu::own_stack() {
  Range stack;
  asm volatile("mov %%gs:8, %0; mov %%gs:16, %1" : "=r"(stack.end), "=r"(stack.begin));
  return stack;
}

void cpu::set_own_stack(Range stack) {
  asm volatile("mov %0, %%gs:8; mov %1, %%gs:16" : : "r"(stack.end), "r"(stack.begin));
}

// An exception's handler is called by functions that have unwind tables like any other.
bool is_signal_return(Address /*address*/) {
  return false;
}

size_t Walker::walk(std::span<Address> out) {
  size_t count = 0;
  while (count < out.size() && ending_ == Ending::too_deep) {
    const Address address = frame_.context.Rip - (frame_.is_interrupted ? 0 : 1);
    out[count++] = address;
    if (!last_image_.contains(address)) {
      if (const std::optional<Image> image = find_image(address)) {
        last_image_ = image->range;
        images_.add(image->stamp());
      }
    }
    leave_frame(address);
  }
  return count;
}

// A function that calls nothing and leaves the stack alone needs no table. Nor has the target of a
// bad call one.
void Walker::leave_frame(Address address) {
  CONTEXT& context = frame_.context;
  const Address before = context.Rsp;
  const bool was_interrupted = std::exchange(frame_.is_interrupted, false);
  DWORD64 base = 0;
  RUNTIME_FUNCTION* function = RtlLookupFunctionEntry(address, &base, nullptr);
  if (function != nullptr) {
    void* handler_data = nullptr;
    DWORD64 establisher = 0;
    RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context.Rip, function, &context, &handler_data,
                     &establisher, nullptr);
    frame_.is_interrupted = function == exception_entry;
  } else if (was_interrupted && frame_.stack.contains(before)) {
    const Address slot = find_return_slot(before, frame_.stack);
    context.Rip = *std::bit_cast<const Address*>(slot);
    context.Rsp = slot + sizeof(Address);
  } else {
    ending_ = Ending::no_rules;
    return;
  }
  if ((context.Rip == 0 && !frame_.is_interrupted) || is_program_entry(address)) {
    ending_ = Ending::complete;
  } else if (context.Rsp <= before || !frame_.stack.contains(context.Rsp)) {
    ending_ = Ending::corrupt;
  }
}

}  // namespace limn::debug
