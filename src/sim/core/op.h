#pragma once

#include <array>
#include <optional>

#include "base/core/riscv.h"
#include "sim/core/soft_float.h"

// The instructions of RV32IMAFDC with Zfh, Zba, Zbb and Zbs, decoded for running.
namespace limn::sim {

// Registers have their DWARF numbers. What is written to `zero` goes to this one.
constexpr uint8_t discarded_register = riscv::register_count;
constexpr size_t register_slots = discarded_register + 1;

constexpr bool is_float_register(uint32_t number) {
  return number >= riscv::first_float_register && number != discarded_register;
}

enum class Operation : uint8_t {
  // These work on two integers. The second is `rs2` plus the immediate, of which one is zero.
  add,
  subtract,
  shift_left,
  shift_right,
  shift_right_signed,
  less,
  less_unsigned,
  bit_and,
  bit_or,
  bit_xor,
  multiply,
  multiply_high,
  multiply_high_mixed,
  multiply_high_unsigned,
  divide,
  divide_unsigned,
  remainder,
  remainder_unsigned,
  add_doubled,
  add_quadrupled,
  add_octupled,
  and_not,
  or_not,
  xor_not,
  leading_zeros,
  trailing_zeros,
  count_ones,
  minimum,
  minimum_unsigned,
  maximum,
  maximum_unsigned,
  extend_byte,
  extend_half,
  rotate_left,
  rotate_right,
  fill_bytes,
  reverse_bytes,
  clear_bit,
  extract_bit,
  invert_bit,
  set_bit,

  // These make a float by arithmetic.
  float_add,
  float_subtract,
  float_multiply,
  float_divide,
  float_multiply_add,
  float_square_root,
  float_from_float,
  float_from_integer,
  // These only pick, test or move floats.
  float_to_integer,
  float_extreme,
  float_compare,
  float_classify,
  float_inject_sign,
  float_from_bits,
  float_to_bits,

  branch_equal,
  branch_unequal,
  branch_less,
  branch_not_less,
  branch_less_unsigned,
  branch_not_less_unsigned,

  jump,
  jump_to_register,
  load,
  store,
  atomic,
  status,  // It reads or changes a control and status register.
  request,
  breakpoint,
  illegal,

  // These two are no instructions.
  go_on,       // The next instruction is at `target`.
  leave_code,  // The code has ended.
};

constexpr bool is_integer(Operation operation) {
  return operation <= Operation::set_bit;
}

constexpr bool is_float(Operation operation) {
  return operation >= Operation::float_add && operation <= Operation::float_to_bits;
}

constexpr bool is_branch(Operation operation) {
  return operation >= Operation::branch_equal && operation <= Operation::branch_not_less_unsigned;
}

// What `Op::variant` is for the operations that have several.
namespace variant {
enum Load : uint8_t { zero_extended, sign_extended };
enum Integer : uint8_t { signed_integer, unsigned_integer };
enum Negation : uint8_t { negated_addend = 1, negated_product = 2 };
enum Comparison : uint8_t { less_or_equal, less_than, equal };
enum Sign : uint8_t { same_sign, opposite_sign, product_of_signs };
enum Extreme : uint8_t { smaller, larger };
enum Change : uint8_t { replace_bits = 1, set_bits, clear_bits };
enum Atomic : uint8_t {
  atomic_add = 0x00,
  atomic_swap = 0x01,
  load_reserved = 0x02,
  store_conditional = 0x03,
  atomic_xor = 0x04,
  atomic_or = 0x08,
  atomic_and = 0x0c,
  atomic_minimum = 0x10,
  atomic_maximum = 0x14,
  atomic_minimum_unsigned = 0x18,
  atomic_maximum_unsigned = 0x1c,
};
}  // namespace variant

// The control and status registers that a tile has.
enum class Status : uint8_t { flags, rounding, float_control, counter, counter_high, tile_index };

constexpr uint32_t no_op = UINT32_MAX;

// An operand that it lacks is `zero`, and a result that it lacks is discarded.
struct Op {
  Operation operation = Operation::illegal;
  uint8_t variant = 0;
  uint8_t rd = discarded_register;
  uint8_t rs1 = riscv::zero;
  uint8_t rs2 = riscv::zero;
  uint8_t rs3 = riscv::zero;
  uint8_t size = 0;  // The bytes that it loads or stores.
  Rounding rounding = Rounding::nearest_even;
  Status status = Status::flags;
  FloatFormat format;  // The format of its result, or else of its operands.
  FloatFormat operand_format;
  uint32_t immediate = 0;
  uint32_t address = 0;
  uint32_t bits = 0;
  uint32_t target = no_op;  // The index of the op that a jump or a branch leads to, if any.

  uint32_t next_address() const { return address + riscv::instruction_size(bits); }
  uint32_t target_address() const { return address + immediate; }
};

// Returns whether the op could send or receive a word, by its address. The stack has no links.
constexpr bool may_be_message(const Op& op) {
  return (op.operation == Operation::load || op.operation == Operation::store) &&
         op.size == sizeof(uint32_t) && op.rs1 != riscv::sp;
}

Op decode_op(uint32_t bits, uint32_t address);

struct Registers {
  struct Reservation {
    uint32_t address = 0;
    uint32_t value = 0;

    bool operator==(const Reservation&) const = default;
  };

  uint32_t integer(uint32_t number) const { return static_cast<uint32_t>(values[number]); }
  uint32_t second_operand(const Op& op) const { return integer(op.rs2) + op.immediate; }
  uint32_t address_of(const Op& op) const { return integer(op.rs1) + op.immediate; }

  std::array<uint64_t, register_slots> values{};
  Rounding rounding = Rounding::nearest_even;  // A kernel can set it to a number that is no mode.
  uint8_t flags = 0;
  std::optional<Reservation> reservation;
};

// Returns what an op on floats writes to its register, and adds to the flags. Returns nothing if it
// has no rounding mode.
std::optional<uint64_t> calculate_float(const Op& op, Registers& registers);

// Returns the number that an op makes a float of, given the bits of its register.
constexpr int64_t integer_to_convert(const Op& op, uint32_t bits) {
  return op.variant == variant::signed_integer ? static_cast<int32_t>(bits) : int64_t{bits};
}

// Returns what a load writes to its register, given the bytes that it has read.
constexpr uint64_t extend_loaded(const Op& op, uint64_t bytes) {
  if (is_float_register(op.rd)) {
    return bytes | op.format.box();
  }
  const uint64_t sign =
      op.variant == variant::sign_extended ? uint64_t{1} << ((8 * op.size) - 1) : 0;
  return static_cast<uint32_t>((bytes ^ sign) - sign);
}

}  // namespace limn::sim
