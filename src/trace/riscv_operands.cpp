#include "trace/riscv_operands.h"

#include <algorithm>
#include <array>

namespace limn::trace {
namespace {

using riscv::Instruction;
using riscv::Opcode;
using RiscvRegister = RiscvOperands::Register;

// The high five bits of `funct7` in `op_float`.
enum FloatOperation : uint8_t {
  convert_float = 0x08,
  square_root = 0x0b,
  compare = 0x14,
  convert_to_integer = 0x18,
  convert_from_integer = 0x1a,
  move_to_integer = 0x1c,
  move_from_integer = 0x1e,
};

constexpr uint32_t load_reserved = 0x02;

// The formats are single, double, half and quad. Of the last, half is kept.
uint8_t size_of_format(uint32_t format) {
  constexpr std::array<uint8_t, 4> sizes = {4, 8, 2, 8};
  return sizes[format & 3];
}

RiscvRegister real(uint32_t number, uint8_t size) {
  return {.number = first_float_register + number, .float_size = size};
}

RiscvOperands float_operands(const Instruction& instruction) {
  const uint8_t size = size_of_format(instruction.funct7);
  const RiscvRegister target = real(instruction.rd, size);
  const RiscvRegister first = real(instruction.rs1, size);
  const RiscvRegister second = real(instruction.rs2, size);
  if (instruction.opcode != Opcode::op_float) {
    return {.reads = {first, second, real(instruction.funct7 >> 2, size)}, .write = target};
  }
  switch (instruction.funct7 >> 2) {
    case convert_float:
      return {.reads = {real(instruction.rs1, size_of_format(instruction.rs2))}, .write = target};
    case square_root:
      return {.reads = {first}, .write = target};
    case compare:
      return {.reads = {first, second}, .write = RiscvRegister{instruction.rd}};
    case convert_to_integer:
    case move_to_integer:
      return {.reads = {first}, .write = RiscvRegister{instruction.rd}};
    case convert_from_integer:
    case move_from_integer:
      return {.reads = {{instruction.rs1}}, .write = target};
    default:
      return {.reads = {first, second}, .write = target};
  }
}

std::optional<RiscvOperands> all_operands(const Instruction& instruction) {
  using enum Opcode;
  const RiscvRegister target{instruction.rd};
  const RiscvRegister first{instruction.rs1};
  const RiscvRegister second{instruction.rs2};
  const RiscvRegister base{.number = instruction.rs1, .is_address = true};
  const auto size = static_cast<uint8_t>(instruction.access_size());
  // Other widths of these two opcodes are the vector extension's.
  const bool is_scalar = instruction.funct3 >= 1 && instruction.funct3 <= 3;
  switch (instruction.opcode) {
    case load:
      return RiscvOperands{{base}, target};
    case store:
      return RiscvOperands{{base, second}};
    case load_float:
      return is_scalar ? std::optional(RiscvOperands{{base}, real(instruction.rd, size)})
                       : std::nullopt;
    case store_float:
      return is_scalar ? std::optional(RiscvOperands{{base, real(instruction.rs2, size)}})
                       : std::nullopt;
    case atomic:
      return instruction.funct7 >> 2 == load_reserved ? RiscvOperands{{base}, target}
                                                      : RiscvOperands{{base, second}, target};
    case op_immediate:
    case op_immediate_32:
    case jalr:
      return RiscvOperands{{first}, target};
    case op:
    case op_32:
      return RiscvOperands{{first, second}, target};
    case lui:
    case auipc:
    case jal:
      return RiscvOperands{{}, target};
    case branch:
      return RiscvOperands{{first, second}};
    case fence:
      return RiscvOperands();
    case system:
      // From 5 on, `funct3` makes `rs1` a constant.
      return instruction.funct3 == 0
                 ? RiscvOperands()
                 : RiscvOperands{{instruction.funct3 < 4 ? first : RiscvRegister()}, target};
    case multiply_add:
    case multiply_subtract:
    case negated_multiply_subtract:
    case negated_multiply_add:
    case op_float:
      return float_operands(instruction);
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<RiscvOperands> operands_of(const Instruction& instruction) {
  const std::optional<RiscvOperands> all = all_operands(instruction);
  if (!all) {
    return std::nullopt;
  }
  RiscvOperands operands;
  for (const RiscvRegister& read : all->reads) {
    const auto same = std::ranges::find(operands.reads, read.number, &RiscvRegister::number);
    if (same != operands.reads.end()) {
      same->is_address = false;
    } else if (read.number != riscv::zero) {
      operands.reads.push_back(read);
    }
  }
  if (all->write && all->write->number != riscv::zero) {
    operands.write = all->write;
  }
  return operands;
}

}  // namespace limn::trace
