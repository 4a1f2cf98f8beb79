#pragma once

#include <ucontext.h>

#include <cstring>
#include <optional>

#include "dwarf/frame_rules.h"

// What the unwinder needs to know of the processor, and of Linux on it. Each has a header with its
// constants and inline code, and a source file.
namespace limn::debug::cpu {

// Where a walk is.
struct Frame {
  dwarf::Registers registers;
  // Within the call, so one less than the return address; or of the interrupted instruction.
  Address address = 0;
  bool is_interrupted = false;
};

Frame interrupted_frame(const ucontext_t& context);

// The rules at a function's first instruction.
dwarf::FrameRules rules_on_entry();

// For a frame in `code` that has no call-frame information, rules from reading its instructions.
std::optional<dwarf::FrameRules> rules_from_code(const Frame& frame, Range code,
                                                 dwarf::Target& stack);

// Whether the instruction before `address` in `code` is a call.
bool follows_call(Address address, Range code);

// The same, for a call whose target is in a register or in memory.
bool follows_indirect_call(Address address, Range code);

// The vector length, which the size of some frames depends on.
std::optional<uint64_t> constant_register(uint64_t number);

// Reads memory that is known to be there. It may be anybody's, so sanitizers must not look.
template <typename T>
__attribute__((no_sanitize("address", "thread"))) T load(Address address) {
  T value;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_memcpy(&value, reinterpret_cast<const void*>(address), sizeof value);
  return value;
}

}  // namespace limn::debug::cpu

// Calls `function(context)` with the stack pointer at `top`. Unwinders can follow it back.
extern "C" [[gnu::visibility("hidden")]] void limn_detail_call_on_stack(void* context,
                                                                        void (*function)(void*),
                                                                        void* top);

#if defined(__x86_64__)
#include "debug/linux/cpu_x86_64.h"
#elif defined(__aarch64__)
#include "debug/linux/cpu_aarch64.h"
#else
#include "debug/linux/cpu_riscv64.h"
#endif

namespace limn::debug::cpu {

// The frame of the function that this is inlined into, which must not return while it is used.
[[gnu::always_inline]] inline void take_own_frame(Frame& frame) {
  frame.address = store_kept_registers(frame.registers.values_to_fill(kept_registers));
}

// The rules of a function that has put nothing on the stack but `pushed` bytes.
inline dwarf::FrameRules rules_of_empty_frame(int32_t pushed) {
  return {.row = {.cfa_register = stack_pointer,
                  .cfa = {.kind = dwarf::Rule::Kind::is_offset, .value = pushed}},
          .section = {.address_size = sizeof(Address)},
          .return_address_register = return_address};
}

// The rules of a function that keeps a frame pointer, whose frame ends with a record of the
// caller's frame pointer and the return address.
inline dwarf::FrameRules rules_of_frame_record() {
  using Kind = dwarf::Rule::Kind;
  dwarf::FrameRules rules = rules_of_empty_frame(frame_pointer_to_record_end);
  rules.row.cfa_register = frame_pointer;
  rules.row.registers[frame_pointer] = {.kind = Kind::saved_at_offset, .value = -16};
  rules.row.registers[return_address] = {.kind = Kind::saved_at_offset, .value = -8};
  return rules;
}

}  // namespace limn::debug::cpu
