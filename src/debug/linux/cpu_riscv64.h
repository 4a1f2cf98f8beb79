#pragma once

#include <signal.h>

#include <cstdint>

#include "base/core/bytes.h"

namespace limn::debug::cpu {

// DWARF's numbers, which are the processor's own.
constexpr size_t stack_pointer = 2;
constexpr size_t frame_pointer = 8;
constexpr size_t return_address = 1;
// Those that a call leaves unchanged: ra, sp and s0 to s11.
constexpr uint32_t kept_registers = 0x0ffc0306;

// Of the record that a frame pointer leads to.
constexpr int32_t frame_pointer_to_record_end = 0;
constexpr bool frame_record_ends_frame = true;

// What a signal handler returns to: `li a7, 139; ecall`.
constexpr uint64_t signal_return_code = 0x00000073'08b00893;
// From the stack pointer at that code to the interrupted context.
constexpr size_t signal_context_offset = sizeof(siginfo_t);

// Returns the address of an instruction at which the registers had those values. The link register
// is said to be overwritten so that the function has saved it by then.
[[gnu::always_inline]] inline Address store_kept_registers(uint64_t* values) {
  Address here = 0;
  asm volatile(
      "sd x1, 1 * 8(%1)\n"
      "sd x2, 2 * 8(%1)\n"
      "sd x8, 8 * 8(%1)\n"
      "sd x9, 9 * 8(%1)\n"
      "sd x18, 18 * 8(%1)\n"
      "sd x19, 19 * 8(%1)\n"
      "sd x20, 20 * 8(%1)\n"
      "sd x21, 21 * 8(%1)\n"
      "sd x22, 22 * 8(%1)\n"
      "sd x23, 23 * 8(%1)\n"
      "sd x24, 24 * 8(%1)\n"
      "sd x25, 25 * 8(%1)\n"
      "sd x26, 26 * 8(%1)\n"
      "sd x27, 27 * 8(%1)\n"
      "auipc %0, 0"
      : "=r"(here)
      : "r"(values)
      : "ra", "memory");
  return here;
}

inline Address without_signature(Address address) {
  return address;
}

}  // namespace limn::debug::cpu
