#include "debug/linux/riscv_instruction.h"

namespace limn::debug::riscv {
namespace {

using Kind = Instruction::Kind;
using limn::riscv::Opcode;

bool starts_long_instruction(Bytes code, size_t offset) {
  return limn::riscv::instruction_size(code[offset]) == 4;
}

Kind kind_of(const limn::riscv::Instruction& decoded) {
  const bool is_doubleword = decoded.access_size() == 8;
  switch (decoded.opcode) {
    case Opcode::op_immediate:
    case Opcode::op_immediate_32:
      return decoded.funct3 == 0 ? Kind::add_immediate : Kind::other;
    case Opcode::lui:
      return Kind::add_immediate;
    case Opcode::load:
      return is_doubleword ? Kind::load : Kind::other;
    case Opcode::store:
      return is_doubleword ? Kind::store : Kind::other;
    case Opcode::jalr:
      return decoded.rd == ra ? Kind::call : Kind::jump_to_base;
    case Opcode::jal:
      return decoded.rd == ra ? Kind::call : Kind::jump;
    default:
      return decoded.is_add() ? Kind::add : Kind::other;
  }
}

}  // namespace

std::optional<Instruction> decode(Bytes code, size_t offset) {
  const auto decoded = limn::riscv::decode(code, offset, limn::riscv::Width::rv64);
  if (!decoded) {
    return std::nullopt;
  }
  return Instruction{.kind = kind_of(*decoded),
                     .target = decoded->rd,
                     .base = decoded->opcode == Opcode::lui ? zero : decoded->rs1,
                     .source = decoded->rs2,
                     .immediate = decoded->immediate,
                     .size = decoded->size};
}

// A halfword that cannot start a long instruction is always followed by an instruction. From there
// on, the halfwords that can start one pair up, which tells whether the last of them does.
std::optional<size_t> previous_instruction(Bytes code, size_t offset) {
  if (offset < 2 || offset > code.size()) {
    return std::nullopt;
  }
  size_t run = 0;
  while (offset >= 4 + (2 * run) && starts_long_instruction(code, offset - 4 - (2 * run))) {
    ++run;
  }
  return offset - (run % 2 == 1 ? 4 : 2);
}

}  // namespace limn::debug::riscv
