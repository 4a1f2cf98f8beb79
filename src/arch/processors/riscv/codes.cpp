#include "arch/processors/riscv/codes.h"

#include <algorithm>
#include <array>

namespace limn::arch {
namespace {

using riscv::Opcode;

constexpr uint32_t multiplications = 0x01;
constexpr uint32_t alternatives = 0x20;

// Each value of `funct7` that `op` has, with a bit for each `funct3` that goes with it. They are of
// I, M, Zba, Zbb, Zbc, Zbs, Zbkb, Zbkx and Zicond.
constexpr auto register_codes = std::to_array<std::pair<uint8_t, uint8_t>>({
    {0x00, 0b1111'1111},
    {multiplications, 0b1111'1111},
    {0x04, 0b1001'0001},
    {0x05, 0b1111'1110},
    {0x07, 0b1010'0000},
    {0x10, 0b0101'0100},
    {0x14, 0b0001'0110},
    {alternatives, 0b1111'0001},
    {0x24, 0b0010'0010},
    {0x30, 0b0010'0010},
    {0x34, 0b0000'0010},
});

bool is_standard_register_code(const riscv::Instruction& instruction) {
  return std::ranges::any_of(register_codes, [&](auto code) {
    return code.first == instruction.funct7 && (code.second >> instruction.funct3 & 1) != 0;
  });
}

// Quads are left out, and so are Zfa's moves of a double's halves and its constants.
bool is_standard_float(const riscv::Instruction& instruction) {
  using enum FloatOperation;
  constexpr uint32_t quad = 3;
  if ((instruction.funct7 & 3) == quad) {
    return false;
  }
  if (instruction.opcode != Opcode::op_float) {
    return true;
  }
  switch (static_cast<FloatOperation>(high_function_of(instruction))) {
    case add:
    case subtract:
    case multiply:
    case divide:
    case inject_sign:
    case choose:
    case square_root:
    case compare:
    case convert_to_integer:
    case convert_from_integer:
      return true;
    case convert_float:
      return instruction.rs2 != quad;
    case move_to_integer:
    case move_from_integer:
      return instruction.rs2 == 0;
    default:
      return false;
  }
}

// Zacas's `amocas` reads its target, and may use pairs of registers.
bool is_standard_atomic(const riscv::Instruction& instruction, uint32_t widest) {
  const uint32_t function = high_function_of(instruction);
  return instruction.funct3 <= widest && (function <= store_conditional || function % 4 == 0);
}

Operation integer_operation_of(const riscv::Instruction& instruction, bool has_immediate) {
  using enum Operation;
  constexpr std::array basic = {add,         shift_left,  other,      other,
                                bitwise_xor, shift_right, bitwise_or, bitwise_and};
  constexpr std::array products = {multiply, other,  other,     other,
                                   divide,   divide, remainder, remainder};
  const Operation usual = basic[instruction.funct3];
  const bool is_shift = usual == shift_left || usual == shift_right;
  // A shift by an immediate has its `funct7` there, with the amount's sixth bit at its low end.
  const uint32_t shift_code = static_cast<uint32_t>(instruction.immediate) >> 5 & 0x7e;
  const uint32_t immediate_code = is_shift ? shift_code : 0;
  const uint32_t code = has_immediate ? immediate_code : instruction.funct7;
  if (code == multiplications) {
    return products[instruction.funct3];
  }
  if (code == alternatives && usual == add) {
    return subtract;
  }
  return code == 0 || (code == alternatives && usual == shift_right) ? usual : other;
}

Operation float_operation_of(const riscv::Instruction& instruction) {
  using enum Operation;
  const bool has_one_input = instruction.rs1 == instruction.rs2;
  switch (static_cast<FloatOperation>(high_function_of(instruction))) {
    case FloatOperation::add:
      return add;
    case FloatOperation::subtract:
      return subtract;
    case FloatOperation::multiply:
      return multiply;
    case FloatOperation::divide:
      return divide;
    case FloatOperation::inject_sign:
      if (!has_one_input || instruction.funct3 == 0) {
        return other;
      }
      return instruction.funct3 == 1 ? negate : absolute;
    case FloatOperation::choose:
      return instruction.funct3 % 2 == 0 ? minimum : maximum;
    case FloatOperation::square_root:
      return square_root;
    case FloatOperation::convert_float:
      // Zfa's `fround` and `froundnx` are among the conversions.
      return instruction.rs2 == 4 || instruction.rs2 == 5 ? other : convert;
    case FloatOperation::convert_to_integer:
    case FloatOperation::convert_from_integer:
      return convert;
    default:
      return other;
  }
}

}  // namespace

bool is_standard_riscv(const riscv::Instruction& instruction, riscv::Width width) {
  using enum Opcode;
  const bool is_wide = width == riscv::Width::rv64;
  const uint32_t widest = is_wide ? 3 : 2;  // The `funct3` of an access to a whole register.
  const uint32_t funct3 = instruction.funct3;
  switch (instruction.opcode) {
    case load:
      return funct3 <= widest || (funct3 >= 4 && funct3 - 4 < widest);
    case store:
      return funct3 <= widest;
    case load_float:
    case store_float:
      return funct3 >= 1 && funct3 <= 3;  // Other widths are quads' and vectors'.
    case atomic:
      return is_standard_atomic(instruction, widest);
    case op:
      return is_standard_register_code(instruction);
    case op_32:
      return is_wide && is_standard_register_code(instruction);
    case op_immediate_32:
      return is_wide;
    case op_immediate:
    case lui:
    case auipc:
    case jal:
      return true;
    case jalr:
      return funct3 == 0;
    case branch:
      return funct3 != 2 && funct3 != 3;
    case fence:
      return funct3 < 2;  // `cbo.zero` stores.
    case system:
      return funct3 != 4;  // A hypervisor's loads and stores are there.
    case multiply_add:
    case multiply_subtract:
    case negated_multiply_subtract:
    case negated_multiply_add:
    case op_float:
      return is_standard_float(instruction);
    default:
      return false;
  }
}

bool is_riscv_copy(const riscv::Instruction& instruction) {
  using enum FloatOperation;
  if (instruction.opcode == Opcode::op_float && instruction.funct3 == 0) {
    const auto operation = static_cast<FloatOperation>(high_function_of(instruction));
    return operation == move_to_integer || operation == move_from_integer ||
           (operation == inject_sign && instruction.rs1 == instruction.rs2);
  }
  const bool extends_word =
      instruction.opcode == Opcode::op_immediate_32 && instruction.funct3 == 0;
  return ((instruction.is_add_immediate() || extends_word) && instruction.immediate == 0) ||
         (instruction.is_add() &&
          (instruction.rs1 == riscv::zero || instruction.rs2 == riscv::zero));
}

Operation riscv_operation_of(const riscv::Instruction& instruction) {
  using enum Opcode;
  if (instruction.opcode == lui ||
      (instruction.is_add_immediate() && instruction.rs1 == riscv::zero)) {
    return Operation::constant;
  }
  switch (instruction.opcode) {
    case op:
    case op_32:
      return integer_operation_of(instruction, /*has_immediate=*/false);
    case op_immediate:
    case op_immediate_32:
      return integer_operation_of(instruction, /*has_immediate=*/true);
    case op_float:
      return float_operation_of(instruction);
    case multiply_add:
      return Operation::multiply_add;
    case multiply_subtract:
      return Operation::multiply_subtract;
    // RISC-V names these two for the sum before it is negated.
    case negated_multiply_subtract:
      return Operation::negated_multiply_add;
    case negated_multiply_add:
      return Operation::negated_multiply_subtract;
    default:
      return Operation::other;
  }
}

}  // namespace limn::arch
