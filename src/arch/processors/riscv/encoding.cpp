// What a RISC-V instruction reads and writes, from its bits. The codes are those of the
// Unprivileged ISA. The bits are taken apart in base/core/riscv.h, which the unwinder needs too.

#include "arch/processors/riscv/encoding.h"

#include <array>

#include "arch/processors/riscv/codes.h"
#include "arch/processors/riscv/pushes.h"
#include "base/host/element.h"

namespace limn::arch {
namespace {

using riscv::Opcode;

// The low two bits choose single, double, half or quad. No quad gets here.
ElementType type_of_float_format(uint32_t format) {
  using enum ElementType;
  constexpr std::array types = {f32, f64, f16, f64};
  return types[format & 3];
}

// The ISA names `t0` as a second link register, which millicode uses.
bool is_link(uint32_t number) {
  constexpr uint32_t t0 = 5;
  return number == riscv::ra || number == t0;
}

Flow riscv_flow_of(const riscv::Instruction& instruction) {
  constexpr int32_t sret = 0x102;
  constexpr int32_t mret = 0x302;
  constexpr int32_t dret = 0x7b2;
  if (instruction.is_jump() && is_link(instruction.rd)) {
    return Flow::call;
  }
  if (instruction.opcode == Opcode::jalr && instruction.rd == riscv::zero &&
      is_link(instruction.rs1)) {
    return Flow::leave;
  }
  if (instruction.is_jump() || instruction.opcode == Opcode::branch) {
    return Flow::branch;
  }
  const int32_t code = instruction.immediate;
  const bool is_privileged = instruction.opcode == Opcode::system && instruction.funct3 == 0;
  return is_privileged && (code == sret || code == mret || code == dret) ? Flow::leave_trap
                                                                         : Flow::plain;
}

// The counters are 0xb00 to 0xb1f and 0xc00 to 0xc1f. Their high halves are 0x80 further on.
bool reads_riscv_counter(const riscv::Instruction& instruction) {
  const uint32_t group = instruction.immediate & 0xf60;
  return instruction.opcode == Opcode::system && instruction.funct3 != 0 &&
         (group == 0xb00 || group == 0xc00);
}

// Lists the operands of one instruction in its meaning.
class RiscvOperands {
 public:
  RiscvOperands(const Processor& processor, const Extensions& extensions,
                const riscv::Instruction& instruction, Meaning& meaning)
      : registers_(processor.registers),
        has_floats_in_integers_(extensions.has_floats_in_integers),
        instruction_(instruction),
        meaning_(meaning) {}

  void add_all() {
    using enum Opcode;
    const RegisterOperand target = integer(instruction_.rd);
    const RegisterOperand first = integer(instruction_.rs1);
    const RegisterOperand second = integer(instruction_.rs2);
    switch (instruction_.opcode) {
      case load:
        add_load(target);
        break;
      case store:
        add_store(second);
        break;
      case load_float:
      case store_float:
        add_float_access();
        break;
      case atomic:
        add_atomic();
        break;
      case op_immediate:
      case op_immediate_32:
      case jalr:
        add_operands({first}, target);
        break;
      case op:
      case op_32:
        add_operands({first, second}, target);
        break;
      case lui:
      case auipc:
      case jal:
        add_operands({}, target);
        break;
      case branch:
        add_operands({first, second}, integer(riscv::zero));
        break;
      case system:
        // With `funct3` 0 it has no operands, and from 5 on `rs1` is a constant.
        if (instruction_.funct3 != 0) {
          add_operands({instruction_.funct3 < 4 ? first : integer(riscv::zero)}, target);
        }
        break;
      case multiply_add:
      case multiply_subtract:
      case negated_multiply_subtract:
      case negated_multiply_add:
        add_operands(
            {real(instruction_.rs1), real(instruction_.rs2), real(instruction_.funct7 >> 2)},
            real(instruction_.rd));
        break;
      case op_float:
        add_float_operation();
        break;
      default:
        break;
    }
  }

 private:
  RegisterOperand integer(uint32_t number) const {
    const Register* target = registers_.with_dwarf_number(number);
    return {.target = target, .size = target->size};
  }

  RegisterOperand real(uint32_t number, ElementType type) const {
    const uint32_t first = has_floats_in_integers_ ? 0 : riscv::first_float_register;
    return {.target = registers_.with_dwarf_number(first + number),
            .size = static_cast<uint16_t>(size_of(type)),
            .format = {type}};
  }

  // Returns a float register in the format that an arithmetic instruction names.
  RegisterOperand real(uint32_t number) const {
    return real(number, type_of_float_format(instruction_.funct7));
  }

  // With Zdinx, a 32-bit core keeps a double in two registers, with the low half first.
  std::vector<RegisterOperand> split(RegisterOperand operand) const {
    const uint16_t number = *operand.target->dwarf_number;
    if (operand.size <= operand.target->size || number == riscv::zero) {
      return {operand};
    }
    operand.size = operand.target->size;
    operand.format = {};
    RegisterOperand high = operand;
    high.target = registers_.with_dwarf_number(number | 1);
    high.position = operand.size;
    return {operand, high};
  }

  // The reads are the operation's terms, in order.
  void add_operands(std::initializer_list<RegisterOperand> reads, const RegisterOperand& write) {
    size_t index = 0;
    for (RegisterOperand read : reads) {
      read.terms = index < term_count(meaning_.operation) ? term_bit(index++) : 0;
      for (const RegisterOperand& part : split(read)) {
        meaning_.add_read(part);
      }
    }
    for (const RegisterOperand& part : split(write)) {
      meaning_.add_write(part);
    }
  }

  void add_access(bool is_store, const std::optional<RegisterOperand>& data) {
    RegisterOperand base = integer(instruction_.rs1);
    base.is_address = true;
    meaning_.add_read(base);
    meaning_.accesses.push_back(
        {.is_store = is_store,
         .base = base.target,
         .offset = instruction_.opcode == Opcode::atomic ? 0 : instruction_.immediate,
         .size = static_cast<uint16_t>(instruction_.access_size()),
         .data = data});
  }

  // What is loaded into `zero` is lost.
  void add_load(const RegisterOperand& target) {
    const bool is_kept = target.target->kind != Register::Kind::zero;
    add_access(/*is_store=*/false, is_kept ? std::optional(target) : std::nullopt);
    meaning_.add_write(target);
  }

  void add_store(const RegisterOperand& source) {
    add_access(/*is_store=*/true, source);
    meaning_.add_read(source);
  }

  void add_float_access() {
    const ElementType type = float_type(instruction_.access_size());
    if (instruction_.opcode == Opcode::load_float) {
      add_load(real(instruction_.rd, type));
    } else {
      add_store(real(instruction_.rs2, type));
    }
  }

  // No register has what an atomic instruction stores, and a conditional one may store nothing.
  void add_atomic() {
    if (high_function_of(instruction_) != store_conditional) {
      add_load(integer(instruction_.rd));
    }
    if (high_function_of(instruction_) != load_reserved) {
      add_access(/*is_store=*/true, std::nullopt);
      add_operands({integer(instruction_.rs2)}, integer(instruction_.rd));
    }
  }

  // `rs2` names the format of the input. Zfbfmin gives it two further values.
  void add_float_conversion() {
    constexpr uint32_t from_bfloat16 = 6;
    constexpr uint32_t to_bfloat16 = 8;
    const bool only_rounds = meaning_.operation != Operation::convert;
    const RegisterOperand input =
        real(instruction_.rs1,
             instruction_.rs2 == from_bfloat16
                 ? ElementType::bf16
                 : type_of_float_format(only_rounds ? instruction_.funct7 : instruction_.rs2));
    add_operands({input}, instruction_.rs2 == to_bfloat16 ? real(instruction_.rd, ElementType::bf16)
                                                          : real(instruction_.rd));
  }

  void add_float_operation() {
    using enum FloatOperation;
    const RegisterOperand first = real(instruction_.rs1);
    const RegisterOperand second = real(instruction_.rs2);
    switch (static_cast<FloatOperation>(high_function_of(instruction_))) {
      case convert_float:
        add_float_conversion();
        break;
      case square_root:
        add_operands({first}, real(instruction_.rd));
        break;
      case compare:
        add_operands({first, second}, integer(instruction_.rd));
        break;
      case convert_to_integer:
      case move_to_integer:
        add_operands({first}, integer(instruction_.rd));
        break;
      case convert_from_integer:
      case move_from_integer:
        add_operands({integer(instruction_.rs1)}, real(instruction_.rd));
        break;
      default:
        add_operands({first, second}, real(instruction_.rd));
        break;
    }
  }

  const RegisterSet& registers_;
  bool has_floats_in_integers_;
  const riscv::Instruction& instruction_;
  Meaning& meaning_;
};

// A vector instruction stays in line, and only its stores write memory. A chip's own instruction
// may do anything.
Meaning meaning_of_unknown(const riscv::Instruction& instruction) {
  constexpr auto vector_arithmetic = static_cast<Opcode>(0x57);
  const bool has_no_store =
      instruction.opcode == vector_arithmetic || instruction.opcode == Opcode::load_float;
  const bool is_vector = has_no_store || instruction.opcode == Opcode::store_float;
  return {.size = static_cast<uint8_t>(instruction.size),
          .flow = is_vector ? Flow::plain : Flow::branch,
          .may_store_anywhere = !has_no_store};
}

int64_t constant_term_of(const riscv::Instruction& instruction, Operation operation) {
  constexpr int32_t amount_mask = 0x3f;
  const bool has_immediate = instruction.opcode == Opcode::op_immediate ||
                             instruction.opcode == Opcode::op_immediate_32 ||
                             instruction.opcode == Opcode::lui;
  const bool is_shift = operation == Operation::shift_left || operation == Operation::shift_right;
  return has_immediate ? instruction.immediate & (is_shift ? amount_mask : -1) : 0;
}

}  // namespace

Meaning meaning_of_riscv_bits(const Processor& processor, const Instruction& instruction) {
  constexpr uint32_t ecall = 0x73;
  const uint32_t bits = *instruction.bits;
  // The ISA keeps this code illegal for good. It is `unimp`.
  if (bits == 0) {
    return {.size = 2, .flow = Flow::plain, .certainty = Meaning::Writes::exact};
  }
  if (instruction.extensions.has_pushes && may_be_riscv_push(bits)) {
    return meaning_of_riscv_push(processor, bits).value_or(meaning_of_unknown({}));
  }
  const riscv::Instruction decoded = riscv::decode(bits, riscv_width_of(processor));
  if (!is_standard_riscv(decoded, riscv_width_of(processor))) {
    return meaning_of_unknown(decoded);
  }
  Meaning meaning{.size = static_cast<uint8_t>(decoded.size),
                  .flow = riscv_flow_of(decoded),
                  .is_copy = is_riscv_copy(decoded),
                  .reads_counter = reads_riscv_counter(decoded),
                  .is_system_call = bits == ecall,
                  .certainty = Meaning::Writes::exact,
                  .operation = riscv_operation_of(decoded)};
  meaning.constant = constant_term_of(decoded, meaning.operation);
  if (decoded.opcode == Opcode::jal || decoded.opcode == Opcode::branch) {
    const uint64_t target = instruction.address + decoded.immediate;
    meaning.target =
        processor.address_size == sizeof(uint32_t) ? static_cast<uint32_t>(target) : target;
  }
  RiscvOperands(processor, instruction.extensions, decoded, meaning).add_all();
  return meaning;
}

}  // namespace limn::arch
