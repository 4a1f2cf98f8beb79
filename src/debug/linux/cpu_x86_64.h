#pragma once

#include <cstdint>

#include "base/core/bytes.h"

namespace limn::debug::cpu {

// DWARF's numbers.
constexpr size_t stack_pointer = 7;
constexpr size_t frame_pointer = 6;
constexpr size_t return_address = 16;
constexpr uint32_t kept_registers = 0b1111'0000'1100'1000;  // Those that a call leaves unchanged.

// Of the record that a frame pointer leads to.
constexpr int32_t frame_pointer_to_record_end = 16;
constexpr bool frame_record_ends_frame = true;

// What a signal handler returns to: `mov $15, %rax; syscall`, to the first byte of the second.
constexpr uint64_t signal_return_code = 0x0f'0000000f'c0c748;
// From the stack pointer at that code to the interrupted context.
constexpr size_t signal_context_offset = 0;

// Returns the address of an instruction at which the registers had those values.
// NOLINTNEXTLINE(readability-non-const-parameter)
[[gnu::always_inline]] inline Address store_kept_registers(uint64_t* values) {
  Address here = 0;
  asm volatile(
      "mov %%rbx, 3 * 8(%1)\n"
      "mov %%rbp, 6 * 8(%1)\n"
      "mov %%rsp, 7 * 8(%1)\n"
      "mov %%r12, 12 * 8(%1)\n"
      "mov %%r13, 13 * 8(%1)\n"
      "mov %%r14, 14 * 8(%1)\n"
      "mov %%r15, 15 * 8(%1)\n"
      "0: lea 0b(%%rip), %0"
      : "=a"(here)
      : "r"(values)
      : "memory");
  return here;
}

inline Address without_signature(Address address) {
  return address;
}

}  // namespace limn::debug::cpu
