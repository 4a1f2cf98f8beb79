#pragma once

#include "arch/meaning.h"
#include "base/core/riscv.h"

// What the function codes of a RISC-V instruction stand for, as the Unprivileged ISA lists them.
namespace limn::arch {

// The high five bits of `funct7` choose the operation of `op_float`, and that of `atomic`.
enum class FloatOperation : uint8_t {
  add = 0x00,
  subtract = 0x01,
  multiply = 0x02,
  divide = 0x03,
  inject_sign = 0x04,
  choose = 0x05,
  convert_float = 0x08,
  square_root = 0x0b,
  compare = 0x14,
  convert_to_integer = 0x18,
  convert_from_integer = 0x1a,
  move_to_integer = 0x1c,
  move_from_integer = 0x1e,
};

constexpr uint32_t load_reserved = 0x02;
constexpr uint32_t store_conditional = 0x03;

inline uint32_t high_function_of(const riscv::Instruction& instruction) {
  return instruction.funct7 >> 2;
}

// Chips put instructions of their own among the standard ones, with the same major opcodes. This
// returns whether the instruction is a standard one whose operands follow from that opcode.
bool is_standard_riscv(const riscv::Instruction& instruction, riscv::Width width);

bool is_riscv_copy(const riscv::Instruction& instruction);

// The terms are `rs1`, then `rs2` or the immediate, and then `rs3`.
Operation riscv_operation_of(const riscv::Instruction& instruction);

}  // namespace limn::arch
