#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/core/op.h"

// What the ops on integers give. Where the operation is a constant, only its own line is left.
namespace limn::sim {

constexpr uint32_t fill_bytes(uint32_t a) {
  constexpr uint32_t low_bits = 0x7f7f7f7f;
  const uint32_t high_bits = (((a & low_bits) + low_bits) | a) & ~low_bits;
  return (high_bits >> 7) * 0xff;
}

// In 64 bits, dividing the lowest number by -1 wraps around as RISC-V wants.
[[gnu::always_inline]] constexpr uint32_t calculate_integer(Operation operation, uint32_t a,
                                                            uint32_t b) {
  const int64_t signed_a = static_cast<int32_t>(a);
  const int64_t signed_b = static_cast<int32_t>(b);
  const auto amount = static_cast<int>(b % 32);
  using enum Operation;
  // clang-format off
  switch (operation) {
    case add: return a + b;
    case subtract: return a - b;
    case shift_left: return a << amount;
    case shift_right: return a >> amount;
    case shift_right_signed: return static_cast<int32_t>(a) >> amount;
    case less: return signed_a < signed_b ? 1 : 0;
    case less_unsigned: return a < b ? 1 : 0;
    case bit_and: return a & b;
    case bit_or: return a | b;
    case bit_xor: return a ^ b;
    case multiply: return a * b;
    case multiply_high: return (signed_a * signed_b) >> 32;
    case multiply_high_mixed: return (signed_a * int64_t{b}) >> 32;
    case multiply_high_unsigned: return (uint64_t{a} * b) >> 32;
    case divide: return b != 0 ? signed_a / signed_b : -1;
    case divide_unsigned: return b != 0 ? a / b : UINT32_MAX;
    case remainder: return b != 0 ? signed_a % signed_b : signed_a;
    case remainder_unsigned: return b != 0 ? a % b : a;
    case add_doubled: return (a << 1) + b;
    case add_quadrupled: return (a << 2) + b;
    case add_octupled: return (a << 3) + b;
    case and_not: return a & ~b;
    case or_not: return a | ~b;
    case xor_not: return a ^ ~b;
    case leading_zeros: return std::countl_zero(a);
    case trailing_zeros: return std::countr_zero(a);
    case count_ones: return std::popcount(a);
    case minimum: return std::min(signed_a, signed_b);
    case minimum_unsigned: return std::min(a, b);
    case maximum: return std::max(signed_a, signed_b);
    case maximum_unsigned: return std::max(a, b);
    case extend_byte: return static_cast<int32_t>(a << 24) >> 24;
    case extend_half: return static_cast<int32_t>(a << 16) >> 16;
    case rotate_left: return std::rotl(a, amount);
    case rotate_right: return std::rotr(a, amount);
    case fill_bytes: return sim::fill_bytes(a);
    case reverse_bytes: return std::byteswap(a);
    case clear_bit: return a & ~(1U << amount);
    case extract_bit: return a >> amount & 1;
    case invert_bit: return a ^ (1U << amount);
    case set_bit: return a | (1U << amount);
    default: std::unreachable();
  }
  // clang-format on
}

[[gnu::always_inline]] constexpr bool is_taken(Operation branch, uint32_t a, uint32_t b) {
  using enum Operation;
  // clang-format off
  switch (branch) {
    case branch_equal: return a == b;
    case branch_unequal: return a != b;
    case branch_less: return static_cast<int32_t>(a) < static_cast<int32_t>(b);
    case branch_not_less: return static_cast<int32_t>(a) >= static_cast<int32_t>(b);
    case branch_less_unsigned: return a < b;
    case branch_not_less_unsigned: return a >= b;
    default: std::unreachable();
  }
  // clang-format on
}

// Returns how an atomic op combines memory with its register; nothing for those that do not.
constexpr std::optional<Operation> operation_of_atomic(uint8_t atomic) {
  // clang-format off
  switch (atomic) {
    case variant::atomic_add: return Operation::add;
    case variant::atomic_xor: return Operation::bit_xor;
    case variant::atomic_or: return Operation::bit_or;
    case variant::atomic_and: return Operation::bit_and;
    case variant::atomic_minimum: return Operation::minimum;
    case variant::atomic_maximum: return Operation::maximum;
    case variant::atomic_minimum_unsigned: return Operation::minimum_unsigned;
    case variant::atomic_maximum_unsigned: return Operation::maximum_unsigned;
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace limn::sim
