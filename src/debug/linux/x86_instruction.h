#pragma once

#include <cstdint>
#include <optional>

#include "base/core/bytes.h"

namespace limn::debug::x86 {

// What an x86-64 instruction does to the stack pointer, the frame pointer and the flow of control.
struct Instruction {
  enum class Kind : uint8_t {
    other,
    move_stack,  // Adds `amount` to the stack pointer, as a push or a pop does too.
    push_frame_pointer,
    pop_frame_pointer,
    set_frame_pointer,  // To the stack pointer.
    stack_from_frame,   // Sets the stack pointer to the frame pointer plus `amount`.
    leave,
    lose_stack,  // Changes the stack pointer in any other way.
    branch,      // These two go `amount` bytes from their end.
    jump,
    take_address,  // Puts the address that is `amount` bytes from its end into a register.
    jump_to_register,
    stop,  // A return, a trap, or a jump through memory.
  };

  Kind kind = Kind::other;
  int32_t amount = 0;
  uint32_t size = 0;
};

// Decodes the instruction that `code` starts with. Nothing if it is invalid or cut off.
std::optional<Instruction> decode(Bytes code);

}  // namespace limn::debug::x86
