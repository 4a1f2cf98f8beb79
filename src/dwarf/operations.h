#pragma once

#include <cstdint>

// The codes of DWARF expressions: DWARF 5, section 7.7.1.
namespace limn::dwarf::operation {

constexpr uint8_t addr = 0x03;
constexpr uint8_t deref = 0x06;
constexpr uint8_t const1u = 0x08;
constexpr uint8_t const1s = 0x09;
constexpr uint8_t const2u = 0x0a;
constexpr uint8_t const2s = 0x0b;
constexpr uint8_t const4u = 0x0c;
constexpr uint8_t const4s = 0x0d;
constexpr uint8_t const8u = 0x0e;
constexpr uint8_t const8s = 0x0f;
constexpr uint8_t constu = 0x10;
constexpr uint8_t consts = 0x11;
constexpr uint8_t dup = 0x12;
constexpr uint8_t drop = 0x13;
constexpr uint8_t over = 0x14;
constexpr uint8_t pick = 0x15;
constexpr uint8_t swap = 0x16;
constexpr uint8_t rot = 0x17;
constexpr uint8_t abs = 0x19;
constexpr uint8_t bitwise_and = 0x1a;
constexpr uint8_t div = 0x1b;
constexpr uint8_t minus = 0x1c;
constexpr uint8_t mod = 0x1d;
constexpr uint8_t mul = 0x1e;
constexpr uint8_t neg = 0x1f;
constexpr uint8_t bitwise_not = 0x20;
constexpr uint8_t bitwise_or = 0x21;
constexpr uint8_t plus = 0x22;
constexpr uint8_t plus_uconst = 0x23;
constexpr uint8_t shl = 0x24;
constexpr uint8_t shr = 0x25;
constexpr uint8_t shra = 0x26;
constexpr uint8_t bitwise_xor = 0x27;
constexpr uint8_t bra = 0x28;
constexpr uint8_t eq = 0x29;
constexpr uint8_t ge = 0x2a;
constexpr uint8_t gt = 0x2b;
constexpr uint8_t le = 0x2c;
constexpr uint8_t lt = 0x2d;
constexpr uint8_t ne = 0x2e;
constexpr uint8_t skip = 0x2f;
constexpr uint8_t first_literal = 0x30;
constexpr uint8_t last_literal = 0x4f;
constexpr uint8_t first_register = 0x50;
constexpr uint8_t last_register = 0x6f;
constexpr uint8_t first_base_register = 0x70;
constexpr uint8_t last_base_register = 0x8f;
constexpr uint8_t regx = 0x90;
constexpr uint8_t fbreg = 0x91;
constexpr uint8_t bregx = 0x92;
constexpr uint8_t piece = 0x93;
constexpr uint8_t deref_size = 0x94;
constexpr uint8_t nop = 0x96;
constexpr uint8_t call_frame_cfa = 0x9c;
constexpr uint8_t bit_piece = 0x9d;
constexpr uint8_t implicit_value = 0x9e;
constexpr uint8_t stack_value = 0x9f;
constexpr uint8_t implicit_pointer = 0xa0;
constexpr uint8_t addrx = 0xa1;
constexpr uint8_t const_type = 0xa4;
constexpr uint8_t regval_type = 0xa5;
constexpr uint8_t deref_type = 0xa6;
constexpr uint8_t convert = 0xa8;
constexpr uint8_t reinterpret = 0xa9;
constexpr uint8_t gnu_uninit = 0xf0;
constexpr uint8_t gnu_implicit_pointer = 0xf2;
constexpr uint8_t gnu_const_type = 0xf4;
constexpr uint8_t gnu_regval_type = 0xf5;
constexpr uint8_t gnu_deref_type = 0xf6;
constexpr uint8_t gnu_convert = 0xf7;
constexpr uint8_t gnu_reinterpret = 0xf9;
constexpr uint8_t gnu_addr_index = 0xfb;

}  // namespace limn::dwarf::operation
