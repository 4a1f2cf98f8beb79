#pragma once

#include <signal.h>

#include <cstdint>

#include "base/core/bytes.h"

namespace limn::debug::cpu {

// DWARF's numbers.
constexpr size_t stack_pointer = 31;
constexpr size_t frame_pointer = 29;
constexpr size_t return_address = 30;
constexpr uint32_t kept_registers = 0xfff80000;  // Those that a call leaves unchanged: x19 to sp.

// Of the record that a frame pointer leads to.
constexpr int32_t frame_pointer_to_record_end = 16;
constexpr bool frame_record_ends_frame = false;

// What a signal handler returns to: `mov x8, #139; svc #0`.
constexpr uint64_t signal_return_code = 0xd4000001'd2801168;
// From the stack pointer at that code to the interrupted context.
constexpr size_t signal_context_offset = sizeof(siginfo_t);

// Returns the address of an instruction at which the registers had those values. The link register
// is said to be overwritten so that the function has saved it by then.
[[gnu::always_inline]] inline Address store_kept_registers(uint64_t* values) {
  Address here = 0;
  asm volatile(
      "stp x19, x20, [%1, 19 * 8]\n"
      "stp x21, x22, [%1, 21 * 8]\n"
      "stp x23, x24, [%1, 23 * 8]\n"
      "stp x25, x26, [%1, 25 * 8]\n"
      "stp x27, x28, [%1, 27 * 8]\n"
      "stp x29, x30, [%1, 29 * 8]\n"
      "mov x16, sp\n"
      "str x16, [%1, 31 * 8]\n"
      "adr %0, ."
      : "=r"(here)
      : "r"(values)
      : "x16", "x30", "memory");
  return here;
}

// Removes a pointer-authentication code. `xpaclri` is a hint, which older processors pass over.
inline Address without_signature(Address address) {
  asm("mov x30, %0\n"
      "hint #7\n"
      "mov %0, x30"
      : "+r"(address)
      :
      : "x30");
  return address;
}

}  // namespace limn::debug::cpu
