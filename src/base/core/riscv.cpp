#include "base/core/riscv.h"

#include <array>

#include "base/core/cursor.h"

namespace limn::riscv {
namespace {

// Values of `funct3`.
constexpr uint32_t word_access = 2;
constexpr uint32_t doubleword_access = 3;
constexpr uint32_t add = 0;
constexpr uint32_t shift_left = 1;
constexpr uint32_t exclusive_or = 4;
constexpr uint32_t shift_right = 5;
constexpr uint32_t inclusive_or = 6;
constexpr uint32_t bitwise_and = 7;
// In `funct7`, it makes a subtraction of an addition, and a shift arithmetic.
constexpr uint32_t alternative = 0x20;

// Bits `high` down to `low` of `word`, moved so that the lowest is at `place`.
uint32_t bits(uint32_t word, unsigned high, unsigned low, unsigned place = 0) {
  return (word >> low & ((uint32_t{2} << (high - low)) - 1)) << place;
}

int32_t sign_extended(uint32_t value, unsigned width) {
  return static_cast<int32_t>(value << (32 - width)) >> (32 - width);
}

int32_t immediate_of(Opcode opcode, uint32_t word) {
  switch (opcode) {
    case Opcode::lui:
    case Opcode::auipc:
      return static_cast<int32_t>(bits(word, 31, 12, 12));
    case Opcode::store:
    case Opcode::store_float:
      return sign_extended(bits(word, 31, 25, 5) | bits(word, 11, 7), 12);
    case Opcode::branch:
      return sign_extended(bits(word, 31, 31, 12) | bits(word, 7, 7, 11) | bits(word, 30, 25, 5) |
                               bits(word, 11, 8, 1),
                           13);
    case Opcode::jal:
      return sign_extended(bits(word, 31, 31, 20) | bits(word, 19, 12, 12) |
                               bits(word, 20, 20, 11) | bits(word, 30, 21, 1),
                           21);
    default:
      return sign_extended(bits(word, 31, 20), 12);
  }
}

Instruction decode_long(uint32_t word) {
  const auto opcode = static_cast<Opcode>(bits(word, 6, 0));
  return {.opcode = opcode,
          .funct3 = bits(word, 14, 12),
          .funct7 = bits(word, 31, 25),
          .rd = bits(word, 11, 7),
          .rs1 = bits(word, 19, 15),
          .rs2 = bits(word, 24, 20),
          .immediate = immediate_of(opcode, word),
          .size = 4};
}

Instruction with_immediate(Opcode opcode, uint32_t funct3, uint32_t rd, uint32_t rs1,
                           int32_t immediate) {
  return {.opcode = opcode, .funct3 = funct3, .rd = rd, .rs1 = rs1, .immediate = immediate};
}

// Most compressed forms can name only the eight registers from `s0` on.
uint32_t first_of_eight(uint32_t word) {
  return s0 + bits(word, 9, 7);
}

uint32_t second_of_eight(uint32_t word) {
  return s0 + bits(word, 4, 2);
}

int32_t small_immediate(uint32_t word) {
  return sign_extended(bits(word, 12, 12, 5) | bits(word, 6, 2), 6);
}

// Quadrants 0 and 2 choose a load or a store by the same three bits.
Instruction start_access(uint32_t word, Width width) {
  const uint32_t kind = bits(word, 14, 13);
  const bool is_float = kind == 1 || (kind == 3 && width == Width::rv32);
  const bool is_doubleword = kind == 1 || (kind == 3 && width == Width::rv64);
  const Opcode load = is_float ? Opcode::load_float : Opcode::load;
  const Opcode store = is_float ? Opcode::store_float : Opcode::store;
  return {.opcode = bits(word, 15, 15) == 0 ? load : store,
          .funct3 = is_doubleword ? doubleword_access : word_access};
}

// Zcb's `c.lbu`, `c.lhu`, `c.lh`, `c.sb` and `c.sh`.
Instruction decode_narrow_access(uint32_t word) {
  constexpr uint32_t unsigned_load = 4;
  const bool is_store = bits(word, 11, 11) != 0;
  const uint32_t is_half = bits(word, 10, 10);
  const bool is_signed = is_half != 0 && bits(word, 6, 6) != 0;
  if (bits(word, 12, 12) != 0 || (is_store && is_signed)) {
    return {};
  }
  const uint32_t offset = bits(word, 5, 5, 1) | (is_half != 0 ? 0 : bits(word, 6, 6));
  return {.opcode = is_store ? Opcode::store : Opcode::load,
          .funct3 = is_half | (is_store || is_signed ? 0 : unsigned_load),
          .rd = second_of_eight(word),
          .rs1 = first_of_eight(word),
          .rs2 = second_of_eight(word),
          .immediate = static_cast<int32_t>(offset)};
}

Instruction decode_quadrant_0(uint32_t word, Width width) {
  if (bits(word, 15, 13) == 4) {
    return decode_narrow_access(word);
  }
  if (bits(word, 14, 13) == 0) {
    const uint32_t offset =
        bits(word, 12, 11, 4) | bits(word, 10, 7, 6) | bits(word, 6, 6, 2) | bits(word, 5, 5, 3);
    return offset == 0
               ? Instruction()
               : with_immediate(Opcode::op_immediate, add, second_of_eight(word), sp, offset);
  }
  Instruction access = start_access(word, width);
  access.rd = second_of_eight(word);
  access.rs1 = first_of_eight(word);
  access.rs2 = access.rd;
  access.immediate = bits(word, 12, 10, 3) |
                     (access.funct3 == word_access ? bits(word, 6, 6, 2) | bits(word, 5, 5, 6)
                                                   : bits(word, 6, 5, 6));
  return access;
}

// Zcb's `c.mul`, `c.not`, and its extensions by zero or by the sign, whose long forms are Zbb's.
Instruction decode_extra_arithmetic(uint32_t word, Width width) {
  enum Kind : uint8_t { zext_b, sext_b, zext_h, sext_h, zext_w, invert };
  constexpr uint32_t multiplication = 1;
  constexpr uint32_t zero_extension = 4;
  constexpr int32_t sign_extension = 0x604;
  const uint32_t target = first_of_eight(word);
  Instruction result{.opcode = Opcode::op, .rd = target, .rs1 = target};
  if (bits(word, 5, 5) == 0) {
    result.funct7 = multiplication;
    result.rs2 = second_of_eight(word);
    return result;
  }
  switch (const uint32_t kind = bits(word, 4, 2)) {
    case zext_b:
      return with_immediate(Opcode::op_immediate, bitwise_and, target, target, UINT8_MAX);
    case sext_b:
    case sext_h:
      return with_immediate(Opcode::op_immediate, shift_left, target, target,
                            sign_extension + (kind == sext_h ? 1 : 0));
    case zext_h:
    case zext_w:
      result.opcode = width == Width::rv64 ? Opcode::op_32 : Opcode::op;
      result.funct3 = kind == zext_h ? exclusive_or : add;
      result.funct7 = zero_extension;
      return kind == zext_w && width == Width::rv32 ? Instruction() : result;
    case invert:
      return with_immediate(Opcode::op_immediate, exclusive_or, target, target, -1);
    default:
      return {};
  }
}

Instruction decode_arithmetic(uint32_t word, Width width) {
  const uint32_t target = first_of_eight(word);
  const uint32_t kind = bits(word, 11, 10);
  if (kind == 2) {
    return with_immediate(Opcode::op_immediate, bitwise_and, target, target, small_immediate(word));
  }
  if (kind < 2) {
    const uint32_t amount = (kind * alternative) << 5 | bits(word, 12, 12, 5) | bits(word, 6, 2);
    return with_immediate(Opcode::op_immediate, shift_right, target, target, amount);
  }
  constexpr std::array operations = {add, exclusive_or, inclusive_or, bitwise_and};
  const uint32_t operation = bits(word, 6, 5);
  const bool is_32 = bits(word, 12, 12) != 0;
  if (is_32 && operation > 1) {
    return decode_extra_arithmetic(word, width);
  }
  return {.opcode = is_32 ? Opcode::op_32 : Opcode::op,
          .funct3 = is_32 ? add : operations[operation],
          .funct7 = operation == 0 ? alternative : 0,
          .rd = target,
          .rs1 = target,
          .rs2 = second_of_eight(word)};
}

Instruction decode_jump(uint32_t word, uint32_t link) {
  const uint32_t high =
      bits(word, 12, 12, 11) | bits(word, 8, 8, 10) | bits(word, 10, 9, 8) | bits(word, 6, 6, 7);
  const uint32_t low =
      bits(word, 7, 7, 6) | bits(word, 2, 2, 5) | bits(word, 11, 11, 4) | bits(word, 5, 3, 1);
  return {.opcode = Opcode::jal, .rd = link, .immediate = sign_extended(high | low, 12)};
}

Instruction decode_quadrant_1(uint32_t word, Width width) {
  enum Kind : uint8_t { addi, jal_or_addiw, li, lui_or_addi16sp, arithmetic, j };
  const uint32_t target = bits(word, 11, 7);
  const int32_t small = small_immediate(word);
  switch (bits(word, 15, 13)) {
    case addi:
      return with_immediate(Opcode::op_immediate, add, target, target, small);
    case jal_or_addiw:
      return width == Width::rv32
                 ? decode_jump(word, ra)
                 : with_immediate(Opcode::op_immediate_32, add, target, target, small);
    case li:
      return with_immediate(Opcode::op_immediate, add, target, zero, small);
    case lui_or_addi16sp: {
      const uint32_t offset = bits(word, 12, 12, 9) | bits(word, 6, 6, 4) | bits(word, 5, 5, 6) |
                              bits(word, 4, 3, 7) | bits(word, 2, 2, 5);
      return target == sp
                 ? with_immediate(Opcode::op_immediate, add, sp, sp, sign_extended(offset, 10))
                 : with_immediate(Opcode::lui, 0, target, zero, small * 4096);
    }
    case arithmetic:
      return decode_arithmetic(word, width);
    case j:
      return decode_jump(word, zero);
    default: {
      const uint32_t offset = bits(word, 12, 12, 8) | bits(word, 11, 10, 3) | bits(word, 6, 5, 6) |
                              bits(word, 4, 3, 1) | bits(word, 2, 2, 5);
      return with_immediate(Opcode::branch, bits(word, 13, 13), zero, first_of_eight(word),
                            sign_extended(offset, 9));
    }
  }
}

// `c.mv`, `c.add`, `c.jr`, `c.jalr` and `c.ebreak` share a code.
Instruction decode_register_form(uint32_t word) {
  const uint32_t first = bits(word, 11, 7);
  const uint32_t second = bits(word, 6, 2);
  const bool is_second_form = bits(word, 12, 12) != 0;
  if (second != zero) {
    return {.opcode = Opcode::op, .rd = first, .rs1 = is_second_form ? first : zero, .rs2 = second};
  }
  if (first != zero) {
    return {.opcode = Opcode::jalr, .rd = is_second_form ? ra : zero, .rs1 = first};
  }
  return is_second_form ? Instruction{.opcode = Opcode::system, .immediate = 1} : Instruction();
}

Instruction decode_quadrant_2(uint32_t word, Width width) {
  const uint32_t target = bits(word, 11, 7);
  const bool is_second_half = bits(word, 15, 15) != 0;
  if (bits(word, 14, 13) == 0) {
    return is_second_half ? decode_register_form(word)
                          : with_immediate(Opcode::op_immediate, shift_left, target, target,
                                           bits(word, 12, 12, 5) | bits(word, 6, 2));
  }
  Instruction access = start_access(word, width);
  const bool is_word = access.funct3 == word_access;
  access.rd = target;
  access.rs1 = sp;
  access.rs2 = bits(word, 6, 2);
  if (is_second_half) {
    access.immediate = is_word ? bits(word, 12, 9, 2) | bits(word, 8, 7, 6)
                               : bits(word, 12, 10, 3) | bits(word, 9, 7, 6);
  } else {
    access.immediate =
        bits(word, 12, 12, 5) | (is_word ? bits(word, 6, 4, 2) | bits(word, 3, 2, 6)
                                         : bits(word, 6, 5, 3) | bits(word, 4, 2, 6));
  }
  return access;
}

}  // namespace

Instruction decode(uint32_t word, Width width) {
  switch (word & 3) {
    case 0:
      return decode_quadrant_0(word, width);
    case 1:
      return decode_quadrant_1(word, width);
    case 2:
      return decode_quadrant_2(word, width);
    default:
      return decode_long(word);
  }
}

std::optional<Instruction> decode(Bytes code, size_t offset, Width width) {
  if (offset >= code.size()) {
    return std::nullopt;
  }
  Cursor cursor(code, ByteOrder::little, offset);
  const uint64_t word = cursor.sized(instruction_size(code[offset]));
  return cursor.failed() ? std::nullopt : std::optional(decode(word, width));
}

}  // namespace limn::riscv
