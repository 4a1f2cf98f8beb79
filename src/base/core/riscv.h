#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/core/bytes.h"

// RISC-V instructions of the sets I, M, A, F, D, C and Zcb, as the Unprivileged ISA encodes them.
namespace limn::riscv {

constexpr uint32_t zero = 0;
constexpr uint32_t ra = 1;
constexpr uint32_t sp = 2;
constexpr uint32_t s0 = 8;
constexpr uint32_t a0 = 10;
constexpr uint32_t a3 = 13;
constexpr uint32_t a7 = 17;

// DWARF numbers the 32 integer registers first, and then the 32 float registers.
constexpr uint32_t first_float_register = 32;
constexpr uint32_t register_count = 64;

enum class Width : uint8_t { rv32, rv64 };

// A file may hold others.
enum class Opcode : uint8_t {
  none = 0x00,
  load = 0x03,
  load_float = 0x07,
  fence = 0x0f,
  op_immediate = 0x13,
  auipc = 0x17,
  op_immediate_32 = 0x1b,
  store = 0x23,
  store_float = 0x27,
  atomic = 0x2f,
  op = 0x33,
  lui = 0x37,
  op_32 = 0x3b,
  multiply_add = 0x43,
  multiply_subtract = 0x47,
  negated_multiply_subtract = 0x4b,
  negated_multiply_add = 0x4f,
  op_float = 0x53,
  branch = 0x63,
  jalr = 0x67,
  jal = 0x6f,
  system = 0x73,
};

// A compressed instruction is given as its long form. Fields that its format lacks mean nothing.
struct Instruction {
  Opcode opcode = Opcode::none;
  uint32_t funct3 = 0;
  uint32_t funct7 = 0;
  uint32_t rd = 0;
  uint32_t rs1 = 0;
  uint32_t rs2 = 0;
  int32_t immediate = 0;
  uint32_t size = 2;

  bool is_jump() const { return opcode == Opcode::jal || opcode == Opcode::jalr; }
  bool is_add() const { return opcode == Opcode::op && funct3 == 0 && funct7 == 0; }
  bool is_add_immediate() const { return opcode == Opcode::op_immediate && funct3 == 0; }

  // Returns how many bytes a load or a store moves.
  uint32_t access_size() const { return 1U << (funct3 & 3); }
};

constexpr size_t instruction_size(uint32_t first_bits) {
  return (first_bits & 3) == 3 ? 4 : 2;
}

Instruction decode(uint32_t word, Width width);

// Returns nothing if it does not lie within `code`.
std::optional<Instruction> decode(Bytes code, size_t offset, Width width);

}  // namespace limn::riscv
