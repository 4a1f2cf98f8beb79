#include "debug/riscv_instruction.h"

#include "base/cursor.h"

// The encodings are those of the RISC-V Unprivileged ISA, chapters "RV32I", "RV64I" and "C".
namespace limn::debug::riscv {
namespace {

using Kind = Instruction::Kind;

// Bits `high` down to `low` of `word`, moved so that the lowest is at `place`.
uint32_t bits(uint32_t word, unsigned high, unsigned low, unsigned place = 0) {
  return (word >> low & ((uint32_t{2} << (high - low)) - 1)) << place;
}

int32_t sign_extended(uint32_t value, unsigned width) {
  return static_cast<int32_t>(value << (32 - width)) >> (32 - width);
}

bool starts_long_instruction(Bytes code, size_t offset) {
  return (code[offset] & 3) == 3;
}

Instruction decode_long(uint32_t word) {
  enum Opcode : uint8_t {
    load = 0x03,
    op_imm = 0x13,
    op_imm_32 = 0x1b,
    store = 0x23,
    op = 0x33,
    lui = 0x37,
    jalr = 0x67,
    jal = 0x6f
  };
  constexpr uint32_t doubleword = 3;
  const uint32_t function = bits(word, 14, 12);
  Instruction found{.target = bits(word, 11, 7),
                    .base = bits(word, 19, 15),
                    .source = bits(word, 24, 20),
                    .immediate = sign_extended(bits(word, 31, 20), 12),
                    .size = 4};
  switch (bits(word, 6, 0)) {
    case op_imm:
    case op_imm_32:
      found.kind = function == 0 ? Kind::add_immediate : Kind::other;
      break;
    case lui:
      found.kind = Kind::add_immediate;
      found.base = zero;
      found.immediate = static_cast<int32_t>(bits(word, 31, 12, 12));
      break;
    case op:
      found.kind = function == 0 && bits(word, 31, 25) == 0 ? Kind::add : Kind::other;
      break;
    case load:
      found.kind = function == doubleword ? Kind::load : Kind::other;
      break;
    case store:
      found.kind = function == doubleword ? Kind::store : Kind::other;
      found.immediate = sign_extended(bits(word, 31, 25, 5) | bits(word, 11, 7), 12);
      break;
    case jalr:
      found.kind = found.target == ra ? Kind::call : Kind::jump_to_base;
      break;
    case jal:
      found.kind = found.target == ra ? Kind::call : Kind::jump;
      found.immediate = sign_extended(bits(word, 31, 31, 20) | bits(word, 30, 21, 1) |
                                          bits(word, 20, 20, 11) | bits(word, 19, 12, 12),
                                      21);
      break;
    default:
      break;
  }
  return found;
}

// `c.jr`, `c.jalr`, `c.mv` and `c.add` share a code.
Instruction decode_register_form(uint32_t word) {
  const uint32_t first = bits(word, 11, 7);
  const uint32_t second = bits(word, 6, 2);
  const bool is_second_form = bits(word, 12, 12) != 0;
  if (second != zero) {
    return {.kind = Kind::add,
            .target = first,
            .base = is_second_form ? first : zero,
            .source = second};
  }
  if (first == zero) {
    return {};
  }
  return {.kind = is_second_form ? Kind::call : Kind::jump_to_base, .base = first};
}

Instruction decode_compressed(uint32_t word) {
  // The quadrant, then the function.
  enum Code : uint8_t {
    addi4spn = 000,
    addi = 010,
    addiw = 011,
    lui_or_addi16sp = 013,
    j = 015,
    ldsp = 023,
    register_form = 024,
    sdsp = 027
  };
  const uint32_t first = bits(word, 11, 7);
  const int32_t small = sign_extended(bits(word, 12, 12, 5) | bits(word, 6, 2), 6);
  const auto add = [](uint32_t target, uint32_t base, int32_t immediate) {
    return Instruction{
        .kind = Kind::add_immediate, .target = target, .base = base, .immediate = immediate};
  };
  switch (bits(word, 1, 0, 3) | bits(word, 15, 13)) {
    case addi4spn:
      return add(
          s0 + bits(word, 4, 2), sp,
          bits(word, 12, 11, 4) | bits(word, 10, 7, 6) | bits(word, 6, 6, 2) | bits(word, 5, 5, 3));
    case addi:
    case addiw:
      return add(first, first, small);
    case lui_or_addi16sp:
      if (first != sp) {
        return add(first, zero, small * 4096);
      }
      return add(sp, sp,
                 sign_extended(bits(word, 12, 12, 9) | bits(word, 6, 6, 4) | bits(word, 5, 5, 6) |
                                   bits(word, 4, 3, 7) | bits(word, 2, 2, 5),
                               10));
    case j: {
      const uint32_t high = bits(word, 12, 12, 11) | bits(word, 8, 8, 10) | bits(word, 10, 9, 8) |
                            bits(word, 6, 6, 7);
      const uint32_t low =
          bits(word, 7, 7, 6) | bits(word, 2, 2, 5) | bits(word, 11, 11, 4) | bits(word, 5, 3, 1);
      return {.kind = Kind::jump, .immediate = sign_extended(high | low, 12)};
    }
    case ldsp: {
      const uint32_t offset = bits(word, 12, 12, 5) | bits(word, 6, 5, 3) | bits(word, 4, 2, 6);
      return {.kind = Kind::load,
              .target = first,
              .base = sp,
              .immediate = static_cast<int32_t>(offset)};
    }
    case sdsp: {
      const uint32_t offset = bits(word, 12, 10, 3) | bits(word, 9, 7, 6);
      return {.kind = Kind::store,
              .base = sp,
              .source = bits(word, 6, 2),
              .immediate = static_cast<int32_t>(offset)};
    }
    case register_form:
      return decode_register_form(word);
    default:
      return {};
  }
}

}  // namespace

std::optional<Instruction> decode(Bytes code, size_t offset) {
  if (offset >= code.size()) {
    return std::nullopt;
  }
  Cursor cursor(code, ByteOrder::little, offset);
  const Instruction found = starts_long_instruction(code, offset) ? decode_long(cursor.u32())
                                                                  : decode_compressed(cursor.u16());
  return cursor.failed() ? std::nullopt : std::optional(found);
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
