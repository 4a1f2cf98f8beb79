#include "debug/linux/x86_instruction.h"

#include <string_view>

#include "base/core/cursor.h"

namespace limn::debug::x86 {
namespace {

using Kind = Instruction::Kind;

// These say what follows each opcode, in rows of 16:
//   .  nothing        m  a ModRM byte and its address       x  it is invalid
//   b  1 byte         B  both         w  2 bytes            e  3 bytes         d  4 bytes
//   z  2 or 4 bytes   Z  both         v  2, 4 or 8 bytes    o  8 bytes
//   t  as B for a test, else as m     T  as Z for a test, else as m
constexpr std::string_view after_one_byte =
    "mmmmbzxxmmmmbzxx"
    "mmmmbzxxmmmmbzxx"
    "mmmmbzxxmmmmbzxx"
    "mmmmbzxxmmmmbzxx"
    "xxxxxxxxxxxxxxxx"
    "................"
    "xxxmxxxxzZbB...."
    "bbbbbbbbbbbbbbbb"
    "BZxBmmmmmmmmmmmm"
    "..........x....."
    "oooo....bz......"
    "bbbbbbbbvvvvvvvv"
    "BBw.xxBZe.w..bx."
    "mmmmxxx.mmmmmmmm"
    "bbbbbbbbddxb...."
    "x.xx..tT......mm";
constexpr std::string_view after_two_bytes =
    "mmmmx.....x.xm.x"
    "mmmmmmmmmmmmmmmm"
    "mmmmxxxxmmmmmmmm"
    "......x.xxxxxxxx"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "BBBBmmm.mmmmmmmm"
    "dddddddddddddddd"
    "mmmmmmmmmmmmmmmm"
    "...mBmxx...mBmmm"
    "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm";

constexpr std::string_view legacy_prefixes = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
constexpr unsigned rsp = 4;
constexpr unsigned rbp = 5;
constexpr unsigned rip = 16;
constexpr unsigned no_register = 17;

struct Fields {
  bool has_short_operands = false;
  uint8_t rex = 0;
  unsigned map = 0;  // 0 for one byte; 1, 2 and 3 after 0f, 0f38 and 0f3a.
  uint8_t opcode = 0;
  unsigned reg = no_register;   // ModRM's register, or its extension of the opcode.
  unsigned rm = no_register;    // Its other operand, if that is a register.
  unsigned base = no_register;  // Else that operand's base, if it has no index.
  int32_t displacement = 0;
  int32_t immediate = 0;

  bool is_wide() const { return (rex & 8) != 0; }
  unsigned extended(unsigned number, uint8_t rex_bit) const {
    return (number & 7) | ((rex & rex_bit) != 0 ? 8 : 0);
  }
};

int32_t take_signed(Cursor& code, size_t size) {
  if (size == 1) {
    return static_cast<int8_t>(code.u8());
  }
  if (size == 4) {
    return static_cast<int32_t>(code.u32());
  }
  code.skip(size);
  return 0;
}

void read_opcode(Cursor& code, Fields& fields) {
  constexpr uint8_t escape = 0x0f;
  constexpr uint8_t short_vex = 0xc5;
  constexpr uint8_t long_vex = 0xc4;
  constexpr uint8_t evex = 0x62;
  uint8_t byte = code.u8();
  for (; legacy_prefixes.contains(static_cast<char>(byte)); byte = code.u8()) {
    fields.has_short_operands = fields.has_short_operands || byte == 0x66;
  }
  if (byte >> 4 == 4) {
    fields.rex = byte;
    byte = code.u8();
  }
  if (byte == short_vex || byte == long_vex || byte == evex) {
    const uint8_t first = code.u8();
    fields.map = byte == short_vex ? 1 : first & 7;
    code.skip((byte == long_vex ? 1 : 0) + (byte == evex ? 2 : 0));
    byte = code.u8();
  } else if (byte == escape) {
    byte = code.u8();
    fields.map = 1 + (byte == 0x38 ? 1 : 0) + (byte == 0x3a ? 2 : 0);
    byte = fields.map == 1 ? byte : code.u8();
  }
  fields.opcode = byte;
}

void read_operands(Cursor& code, Fields& fields) {
  const uint8_t modrm = code.u8();
  const unsigned mode = modrm >> 6;
  fields.reg = fields.extended(modrm >> 3, 4);
  if (mode == 3) {
    fields.rm = fields.extended(modrm, 1);
    return;
  }
  const bool has_sib = (modrm & 7) == rsp;
  const uint8_t place = has_sib ? code.u8() : modrm;
  const bool lacks_base = mode == 0 && (place & 7) == rbp;
  if (!lacks_base && (!has_sib || fields.extended(place >> 3, 2) == rsp)) {
    fields.base = fields.extended(place, 1);
  } else if (!has_sib) {
    fields.base = rip;
  }
  fields.displacement = take_signed(code, lacks_base || mode == 2 ? 4 : mode);
}

size_t immediate_size(char form, const Fields& fields) {
  const size_t operand_size = fields.has_short_operands && !fields.is_wide() ? 2 : 4;
  const bool is_test = (fields.reg & 7) < 2;
  switch (form) {
    case 'b':
    case 'B':
      return 1;
    case 'w':
      return 2;
    case 'e':
      return 3;
    case 'd':
      return 4;
    case 'o':
      return 8;
    case 'z':
    case 'Z':
      return operand_size;
    case 'v':
      return fields.is_wide() ? 8 : operand_size;
    case 't':
      return is_test ? 1 : 0;
    case 'T':
      return is_test ? operand_size : 0;
    default:
      return 0;
  }
}

char form_of(const Fields& fields) {
  if (fields.map > 1) {
    return fields.map == 3 ? 'B' : 'm';
  }
  return (fields.map == 0 ? after_one_byte : after_two_bytes)[fields.opcode];
}

Instruction effect_between_registers(const Fields& fields) {
  const uint8_t opcode = fields.opcode;
  const bool writes_rm = std::string_view("\x01\x21\x29\x89").contains(static_cast<char>(opcode));
  const bool writes_reg =
      std::string_view("\x03\x23\x2b\x8b\x8d").contains(static_cast<char>(opcode));
  const unsigned target = writes_rm ? fields.rm : fields.reg;
  const unsigned source = writes_rm ? fields.reg : fields.rm;
  const bool is_move = opcode == 0x89 || opcode == 0x8b;
  if (is_move && target == rbp && source == rsp) {
    return {.kind = Kind::set_frame_pointer};
  }
  if ((writes_rm || writes_reg) && target == rsp) {
    return {.kind = is_move && source == rbp ? Kind::stack_from_frame : Kind::lose_stack};
  }
  return {};
}

// Of the instructions that compute a register from two operands.
Instruction effect_of_arithmetic(const Fields& fields) {
  constexpr unsigned add = 0;
  constexpr unsigned subtract = 5;
  constexpr unsigned compare = 7;
  const uint8_t opcode = fields.opcode;
  const unsigned operation = fields.reg & 7;
  if ((opcode == 0x81 || opcode == 0x83) && fields.rm == rsp && operation != compare) {
    const bool is_known = operation == add || operation == subtract;
    return {
        .kind = is_known ? Kind::move_stack : Kind::lose_stack,
        .amount = static_cast<int32_t>(int64_t{fields.immediate} * (operation == add ? 1 : -1))};
  }
  if (opcode == 0x8d && fields.reg == rsp && (fields.base == rsp || fields.base == rbp)) {
    return {.kind = fields.base == rsp ? Kind::move_stack : Kind::stack_from_frame,
            .amount = fields.displacement};
  }
  if (opcode == 0x8d && fields.reg != rsp && fields.base == rip) {
    return {.kind = Kind::take_address, .amount = fields.displacement};
  }
  return effect_between_registers(fields);
}

Instruction effect_of_one_byte(const Fields& fields) {
  constexpr Instruction push{.kind = Kind::move_stack, .amount = -8};
  constexpr Instruction pop{.kind = Kind::move_stack, .amount = 8};
  const bool is_of_frame_pointer = fields.extended(fields.opcode, 1) == rbp;
  switch (fields.opcode & 0xf8) {
    case 0x50:
      return is_of_frame_pointer ? Instruction{.kind = Kind::push_frame_pointer} : push;
    case 0x58:
      return is_of_frame_pointer ? Instruction{.kind = Kind::pop_frame_pointer} : pop;
    case 0x70:
    case 0x78:
      return {.kind = Kind::branch, .amount = fields.immediate};
    default:
      break;
  }
  switch (fields.opcode) {
    case 0x68:
    case 0x6a:
    case 0x9c:
      return push;
    case 0x8f:
    case 0x9d:
      return pop;
    case 0xc9:
      return {.kind = Kind::leave};
    case 0xe9:
    case 0xeb:
      return {.kind = Kind::jump, .amount = fields.immediate};
    case 0xc2:
    case 0xc3:
    case 0xc8:
    case 0xf4:
      return {.kind = Kind::stop};
    case 0xff:
      if ((fields.reg & 7) == 6) {
        return push;
      }
      if ((fields.reg & 7) == 4) {
        return {.kind = fields.rm != no_register ? Kind::jump_to_register : Kind::stop};
      }
      return {};
    default:
      return effect_of_arithmetic(fields);
  }
}

Instruction effect_of(const Fields& fields) {
  constexpr uint8_t undefined = 0x0b;
  if (fields.map == 0) {
    return effect_of_one_byte(fields);
  }
  if (fields.map == 1 && fields.opcode >> 4 == 8) {
    return {.kind = Kind::branch, .amount = fields.immediate};
  }
  return {.kind = fields.map == 1 && fields.opcode == undefined ? Kind::stop : Kind::other};
}

}  // namespace

std::optional<Instruction> decode(Bytes code) {
  constexpr size_t longest_instruction = 15;
  Cursor cursor(code.first(std::min(code.size(), longest_instruction)), ByteOrder::little);
  Fields fields;
  read_opcode(cursor, fields);
  const char form = form_of(fields);
  if (std::string_view("mBZtT").contains(form)) {
    read_operands(cursor, fields);
  }
  fields.immediate = take_signed(cursor, immediate_size(form, fields));
  if (form == 'x' || cursor.failed()) {
    return std::nullopt;
  }
  Instruction instruction = effect_of(fields);
  instruction.size = cursor.offset();
  return instruction;
}

}  // namespace limn::debug::x86
