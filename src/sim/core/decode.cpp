// Makes ops from instructions. The codes are those of the Unprivileged ISA, and the bits are taken
// apart in base/core/riscv.h.

#include <algorithm>

#include "sim/core/integer.h"

namespace limn::sim {
namespace {

using riscv::Instruction;
using riscv::Opcode;
using enum Operation;

// The operations that `funct3` chooses among, for one value of `funct7`.
struct OperationRow {
  uint32_t funct7 = 0;
  std::array<Operation, 8> operations;
  bool takes_immediate = false;  // Its shifts, rotations and single bits may have a constant.
};

constexpr Operation none = illegal;
constexpr std::array<OperationRow, 9> integer_rows = {{
    {0x00, {add, shift_left, less, less_unsigned, bit_xor, shift_right, bit_or, bit_and}, true},
    {0x20, {subtract, none, none, none, xor_not, shift_right_signed, or_not, and_not}, true},
    {0x01,
     {multiply, multiply_high, multiply_high_mixed, multiply_high_unsigned, divide, divide_unsigned,
      Operation::remainder, remainder_unsigned}},
    {0x10, {none, none, add_doubled, none, add_quadrupled, none, add_octupled, none}},
    {0x05, {none, none, none, none, minimum, minimum_unsigned, maximum, maximum_unsigned}},
    {0x30, {none, rotate_left, none, none, none, rotate_right, none, none}, true},
    {0x24, {none, clear_bit, none, none, none, extract_bit, none, none}, true},
    {0x34, {none, invert_bit, none, none, none, none, none, none}, true},
    {0x14, {none, set_bit, none, none, none, none, none, none}, true},
}};

// An operation on one register, which `funct3` and the whole immediate choose.
struct UnaryCode {
  uint32_t funct3 = 0;
  int32_t immediate = 0;
  Operation operation = illegal;
};

constexpr std::array<UnaryCode, 7> unary_codes = {{{1, 0x600, leading_zeros},
                                                   {1, 0x601, trailing_zeros},
                                                   {1, 0x602, count_ones},
                                                   {1, 0x604, extend_byte},
                                                   {1, 0x605, extend_half},
                                                   {5, 0x287, Operation::fill_bytes},
                                                   {5, 0x698, reverse_bytes}}};

uint8_t result_in(uint32_t number) {
  return number == riscv::zero ? discarded_register : number;
}

uint8_t float_register(uint32_t number) {
  return riscv::first_float_register + number;
}

Op on_integers(Operation operation, const Instruction& code, uint32_t rs2, uint32_t immediate) {
  return {.operation = operation,
          .rd = result_in(code.rd),
          .rs1 = static_cast<uint8_t>(code.rs1),
          .rs2 = static_cast<uint8_t>(rs2),
          .immediate = immediate};
}

Op decode_register_op(const Instruction& code) {
  const bool extends_half = code.funct7 == 0x04 && code.funct3 == 4 && code.rs2 == riscv::zero;
  if (extends_half) {
    return on_integers(bit_and, code, riscv::zero, UINT16_MAX);
  }
  const auto* row = std::ranges::find(integer_rows, code.funct7, &OperationRow::funct7);
  return row != integer_rows.end() ? on_integers(row->operations[code.funct3], code, code.rs2, 0)
                                   : Op();
}

Op decode_immediate_op(const Instruction& code) {
  const Operation plain = integer_rows[0].operations[code.funct3];
  if (plain != shift_left && plain != shift_right) {
    return on_integers(plain, code, riscv::zero, code.immediate);
  }
  for (const UnaryCode& unary : unary_codes) {
    if (unary.funct3 == code.funct3 && unary.immediate == code.immediate) {
      return on_integers(unary.operation, code, riscv::zero, 0);
    }
  }
  const auto* row = std::ranges::find(integer_rows, static_cast<uint32_t>(code.immediate) >> 5,
                                      &OperationRow::funct7);
  if (row == integer_rows.end() || !row->takes_immediate ||
      row->operations[code.funct3] == rotate_left) {
    return {};
  }
  return on_integers(row->operations[code.funct3], code, riscv::zero, code.immediate % 32);
}

Op decode_branch(const Instruction& code) {
  constexpr std::array branches = {
      branch_equal,         branch_unequal,          none, none, branch_less, branch_not_less,
      branch_less_unsigned, branch_not_less_unsigned};
  Op op = on_integers(branches[code.funct3], code, code.rs2, code.immediate);
  op.rd = discarded_register;
  return op;
}

Op decode_access(const Instruction& code) {
  const bool is_float = code.opcode == Opcode::load_float || code.opcode == Opcode::store_float;
  const bool is_load = code.opcode == Opcode::load || code.opcode == Opcode::load_float;
  const bool is_unsigned = code.funct3 == 4 || code.funct3 == 5;
  if (is_float ? code.funct3 < 1 || code.funct3 > 3
               : code.funct3 > 2 && !(is_load && is_unsigned)) {
    return {};
  }
  constexpr std::array formats = {FloatFormat(), half_format, single_format, double_format};
  Op op{.operation = is_load ? load : store,
        .variant = is_unsigned ? variant::zero_extended : variant::sign_extended,
        .rs1 = static_cast<uint8_t>(code.rs1),
        .size = static_cast<uint8_t>(code.access_size()),
        .format = is_float ? formats[code.funct3] : FloatFormat(),
        .immediate = static_cast<uint32_t>(code.immediate)};
  if (is_load) {
    op.rd = is_float ? float_register(code.rd) : result_in(code.rd);
  } else {
    op.rs2 = is_float ? float_register(code.rs2) : code.rs2;
  }
  return op;
}

Op decode_atomic(const Instruction& code) {
  Op op = on_integers(atomic, code, code.rs2, 0);
  op.variant = code.funct7 >> 2;
  op.size = code.access_size();
  const bool is_known = operation_of_atomic(op.variant) || op.variant == variant::atomic_swap ||
                        op.variant == variant::store_conditional ||
                        (op.variant == variant::load_reserved && code.rs2 == riscv::zero);
  return is_known && code.funct3 == 2 ? op : Op();
}

// Returns nothing for quadruple precision.
std::optional<FloatFormat> format_numbered(uint32_t number) {
  constexpr std::array formats = {single_format, double_format, half_format};
  return number < formats.size() ? std::optional(formats[number]) : std::nullopt;
}

class FloatDecoder {
 public:
  FloatDecoder(const Instruction& code, FloatFormat format)
      : code_(code),
        op_{.rd = float_register(code.rd),
            .rs1 = float_register(code.rs1),
            .format = format,
            .operand_format = format} {}

  Op decode_multiply_add() {
    op_.variant = (static_cast<uint32_t>(code_.opcode) >> 2) % 4;
    op_.rs3 = float_register(code_.funct7 >> 2);
    return with_second_operand().rounded(float_multiply_add, true);
  }

  Op decode() {
    constexpr std::array arithmetic = {float_add, float_subtract, float_multiply, float_divide};
    const bool is_unary = code_.rs2 == 0;
    const bool moves_bits = is_unary && code_.funct3 == 0 && op_.format != double_format;
    switch (const uint32_t code = code_.funct7 >> 2) {
      case 0x00:
      case 0x01:
      case 0x02:
      case 0x03:
        return with_second_operand().rounded(arithmetic[code], true);
      case 0x04:
        return with_second_operand().chosen(float_inject_sign, variant::product_of_signs);
      case 0x05:
        return with_second_operand().chosen(float_extreme, variant::larger);
      case 0x08:
        op_.operand_format = format_numbered(code_.rs2).value_or(op_.format);
        return rounded(float_from_float, op_.operand_format != op_.format);
      case 0x0b:
        return rounded(float_square_root, is_unary);
      case 0x14:
        return with_second_operand().with_integer_result().chosen(float_compare, variant::equal);
      case 0x18:
        return with_integer_result().converted(float_to_integer);
      case 0x1a:
        return with_integer_operand().converted(float_from_integer);
      case 0x1c:
        return with_integer_result().plain(moves_bits ? float_to_bits : float_classify,
                                           moves_bits || (is_unary && code_.funct3 == 1));
      case 0x1e:
        return with_integer_operand().plain(float_from_bits, moves_bits);
      default:
        return {};
    }
  }

 private:
  FloatDecoder& with_second_operand() {
    op_.rs2 = float_register(code_.rs2);
    return *this;
  }

  FloatDecoder& with_integer_operand() {
    op_.rs1 = code_.rs1;
    return *this;
  }

  FloatDecoder& with_integer_result() {
    op_.rd = result_in(code_.rd);
    return *this;
  }

  Op plain(Operation operation, bool is_valid) {
    op_.operation = operation;
    return is_valid ? op_ : Op();
  }

  // In these `funct3` is the rounding mode.
  Op rounded(Operation operation, bool is_valid) {
    op_.rounding = static_cast<Rounding>(code_.funct3);
    const bool is_mode =
        op_.rounding <= Rounding::nearest_away || op_.rounding == Rounding::dynamic;
    return plain(operation, is_valid && is_mode);
  }

  // In these it is the variant.
  Op chosen(Operation operation, uint8_t last_variant) {
    op_.variant = code_.funct3;
    return plain(operation, op_.variant <= last_variant);
  }

  Op converted(Operation operation) {
    op_.variant = code_.rs2;
    return rounded(operation, op_.variant <= variant::unsigned_integer);
  }

  const Instruction& code_;
  Op op_;
};

Op decode_float(const Instruction& code) {
  const std::optional<FloatFormat> format = format_numbered(code.funct7 % 4);
  if (!format) {
    return {};
  }
  FloatDecoder decoder(code, *format);
  return code.opcode == Opcode::op_float ? decoder.decode() : decoder.decode_multiply_add();
}

// Every counter counts the tile's instructions, so that a run can be repeated.
std::optional<Status> status_numbered(uint32_t number) {
  constexpr std::array counters = {0xb00U, 0xb02U, 0xc00U, 0xc01U, 0xc02U};
  constexpr uint32_t high_half = 0x080;
  constexpr uint32_t mhartid = 0xf14;
  constexpr std::array of_floats = {Status::flags, Status::rounding, Status::float_control};
  if (number - 1 < of_floats.size()) {
    return of_floats[number - 1];
  }
  if (std::ranges::count(counters, number & ~high_half) != 0) {
    return (number & high_half) != 0 ? Status::counter_high : Status::counter;
  }
  return number == mhartid ? std::optional(Status::tile_index) : std::nullopt;
}

Op decode_system(const Instruction& code) {
  if (code.funct3 == 0) {
    constexpr std::array operations = {request, breakpoint};
    const auto number = static_cast<uint32_t>(code.immediate);
    const bool is_known = code.rd == 0 && code.rs1 == 0 && number < operations.size();
    return {.operation = is_known ? operations[number] : illegal};
  }
  const std::optional<Status> status = status_numbered(code.immediate & 0xfff);
  const auto change = static_cast<uint8_t>(code.funct3 % 4);
  const bool only_reads = change != variant::replace_bits && code.rs1 == 0;
  if (!status || change == 0 || (*status > Status::float_control && !only_reads)) {
    return {};
  }
  const bool has_constant = code.funct3 > 4;
  return {.operation = Operation::status,
          .variant = change,
          .rd = result_in(code.rd),
          .rs2 = static_cast<uint8_t>(has_constant ? riscv::zero : code.rs1),
          .status = *status,
          .immediate = has_constant ? code.rs1 : 0};
}

// These compressed forms would do nothing, and their codes are kept for other uses.
bool is_reserved(const Instruction& code, uint32_t bits) {
  constexpr uint32_t group_mask = 0xe003;
  constexpr uint32_t lui_or_stack_step = 0x6001;
  return code.size == 2 && (((bits & group_mask) == lui_or_stack_step && code.immediate == 0) ||
                            (code.opcode == Opcode::load && code.rd == riscv::zero));
}

Op decode_instruction(const Instruction& code, uint32_t address) {
  const auto immediate = static_cast<uint32_t>(code.immediate);
  switch (code.opcode) {
    case Opcode::op:
      return decode_register_op(code);
    case Opcode::op_immediate:
      return decode_immediate_op(code);
    case Opcode::lui:
      return {.operation = add, .rd = result_in(code.rd), .immediate = immediate};
    case Opcode::auipc:
      return {.operation = add, .rd = result_in(code.rd), .immediate = address + immediate};
    case Opcode::fence:
      return {.operation = code.funct3 <= 1 ? add : illegal};
    case Opcode::branch:
      return decode_branch(code);
    case Opcode::jal:
      return {.operation = jump, .rd = result_in(code.rd), .immediate = immediate};
    case Opcode::jalr:
      return on_integers(code.funct3 == 0 ? jump_to_register : illegal, code, 0, immediate);
    case Opcode::load:
    case Opcode::load_float:
    case Opcode::store:
    case Opcode::store_float:
      return decode_access(code);
    case Opcode::atomic:
      return decode_atomic(code);
    case Opcode::multiply_add:
    case Opcode::multiply_subtract:
    case Opcode::negated_multiply_subtract:
    case Opcode::negated_multiply_add:
    case Opcode::op_float:
      return decode_float(code);
    case Opcode::system:
      return decode_system(code);
    default:
      return {};
  }
}

}  // namespace

Op decode_op(uint32_t bits, uint32_t address) {
  const Instruction code = riscv::decode(bits, riscv::Width::rv32);
  Op op = decode_instruction(code, address);
  if (op.operation == illegal || is_reserved(code, bits)) {
    op = {};
  }
  op.address = address;
  op.bits = bits;
  return op;
}

}  // namespace limn::sim
