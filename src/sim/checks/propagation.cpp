#include "sim/checks/propagation.h"

#include "sim/core/integer.h"

namespace limn::sim {
namespace {

constexpr uint32_t all_bits = UINT32_MAX;
constexpr uint32_t sign_bit = 1U << 31;

// An integer of which some bits may be anything.
struct Partial {
  uint32_t value = 0;
  uint32_t unset = 0;

  uint32_t least() const { return value & ~unset; }
  uint32_t most() const { return value | unset; }
  Partial inverted() const { return {.value = ~value, .unset = unset}; }
  Partial shifted(int amount) const { return {.value = value << amount, .unset = unset << amount}; }

  // This makes the order of signed numbers that of unsigned ones.
  Partial biased() const { return {.value = value ^ sign_bit, .unset = unset}; }
};

bool may_be_less_or_not(Partial a, Partial b) {
  return a.least() < b.most() && a.most() >= b.least();
}

uint32_t unset_in_sum(Partial a, Partial b) {
  return a.unset | b.unset | ((a.least() + b.least()) ^ (a.most() + b.most()));
}

uint32_t unset_in_extreme(Partial a, Partial b, bool wants_maximum) {
  if (may_be_less_or_not(a, b)) {
    return all_bits;
  }
  return (a.value < b.value) != wants_maximum ? a.unset : b.unset;
}

uint32_t unset_in_product(Partial a, Partial b) {
  const uint32_t unset = a.unset | b.unset;
  return a.most() == 0 || b.most() == 0 ? 0 : unset | -unset;
}

uint32_t unset_in_result(Operation operation, Partial a, Partial b) {
  // These are the bits that differ between the extremes, where more ones can only give more.
  const auto between_extremes = [&](Operation monotone, Partial x, Partial y) {
    return calculate_integer(monotone, x.least(), y.least()) ^
           calculate_integer(monotone, x.most(), y.most());
  };
  using enum Operation;
  switch (operation) {
    case add:
      return unset_in_sum(a, b);
    case subtract:
      return unset_in_sum(a.inverted(), b);
    case add_doubled:
      return unset_in_sum(a.shifted(1), b);
    case add_quadrupled:
      return unset_in_sum(a.shifted(2), b);
    case add_octupled:
      return unset_in_sum(a.shifted(3), b);
    case multiply:
      return unset_in_product(a, b);
    case bit_and:
    case bit_or:
    case fill_bytes:
      return between_extremes(operation, a, b);
    case and_not:
      return between_extremes(bit_and, a, b.inverted());
    case or_not:
      return between_extremes(bit_or, a, b.inverted());
    case bit_xor:
    case xor_not:
      return a.unset | b.unset;
    case less:
      return may_be_less_or_not(a.biased(), b.biased()) ? 1 : 0;
    case less_unsigned:
      return may_be_less_or_not(a, b) ? 1 : 0;
    case minimum:
    case maximum:
      return unset_in_extreme(a.biased(), b.biased(), operation == maximum);
    case minimum_unsigned:
    case maximum_unsigned:
      return unset_in_extreme(a, b, operation == maximum_unsigned);
    case leading_zeros:
    case trailing_zeros:
    case count_ones:
      return between_extremes(operation, a, b) != 0 ? all_bits : 0;
    case shift_left:
    case shift_right:
    case shift_right_signed:
    case rotate_left:
    case rotate_right:
    case extend_byte:
    case extend_half:
    case reverse_bytes:
    case clear_bit:
    case extract_bit:
    case invert_bit:
    case set_bit:
      return b.unset % 32 != 0 ? all_bits : between_extremes(operation, a, b);
    default:
      return all_bits;
  }
}

// A pointer that has lost its shadow still cancels one into the same variable.
Shadow shadow_of_difference(Shadow a, Shadow b, uint32_t subtrahend, const Marks& marks) {
  const std::optional<Marks::Target> target =
      b.is_plain() ? marks.target_of(a, subtrahend) : std::nullopt;
  const bool is_distance =
      target && (target->range.contains(subtrahend) || target->range.end == subtrahend);
  return is_distance ? Shadow() : a - b;
}

// A pointer that is aligned or chosen stays one. What is taken from its bits is a plain number.
Shadow shadow_of_derived(Shadow operand, uint32_t value, uint32_t result, const Marks& marks) {
  const std::optional<Marks::Target> target = marks.target_of(operand, value);
  if (!target) {
    return operand.scrambled();
  }
  return target->range.contains(result) ? operand : Shadow();
}

Shadow shadow_of_set_integers(Operation operation, uint32_t a, uint32_t b, Shadow of_a, Shadow of_b,
                              const Marks& marks) {
  const uint32_t result = calculate_integer(operation, a, b);
  using enum Operation;
  if (operation == add) {
    return of_a + of_b;
  }
  if (operation == subtract) {
    return shadow_of_difference(of_a, of_b, b, marks);
  }
  if (operation == less || operation == less_unsigned) {
    return {};
  }
  if (operation == bit_xor && b == all_bits) {
    return of_b - of_a;
  }
  const Shadow from_a = shadow_of_derived(of_a, a, result, marks);
  if (operation >= add_doubled && operation <= add_octupled) {
    return from_a + of_b;
  }
  const Shadow from_b = shadow_of_derived(of_b, b, result, marks);
  return from_a == from_b ? from_a : from_a + from_b;
}

Shadow shadow_of_float(const Op& op, const RegisterShadows& shadows) {
  const Shadow first = shadows[op.rs1];
  const bool is_copy = op.operation == Operation::float_inject_sign && op.rs1 == op.rs2;
  if (is_copy || op.operation == Operation::float_from_bits ||
      op.operation == Operation::float_to_bits) {
    return shadow_of_bytes(first, 0, op.format.size());
  }
  const Shadow any = first_unset(first, first_unset(shadows[op.rs2], shadows[op.rs3]));
  const uint32_t bits = op.operation == Operation::float_compare ? 1 : all_bits;
  return any.is_unset() ? Shadow::unset(bits, any.origin()) : Shadow();
}

uint32_t bits_of_bytes(uint32_t size) {
  return size >= sizeof(uint32_t) ? all_bits : (1U << (8 * size)) - 1;
}

}  // namespace

Shadow shadow_of_result(const Op& op, const Registers& registers, const RegisterShadows& shadows,
                        const Marks& marks) {
  if (is_float(op.operation)) {
    return shadow_of_float(op, shadows);
  }
  const Shadow of_a = shadows[op.rs1];
  const Shadow of_b = shadows[op.rs2];
  const Partial a{.value = registers.integer(op.rs1), .unset = of_a.unset_bits()};
  const Partial b{.value = registers.second_operand(op), .unset = of_b.unset_bits()};
  if ((a.unset | b.unset) == 0) {
    return shadow_of_set_integers(op.operation, a.value, b.value, of_a, of_b, marks);
  }
  return Shadow::unset(unset_in_result(op.operation, a, b), first_unset(of_a, of_b).origin());
}

bool is_undecided(const Op& branch, const Registers& registers, const RegisterShadows& shadows) {
  const Partial a{registers.integer(branch.rs1), shadows[branch.rs1].unset_bits()};
  const Partial b{registers.integer(branch.rs2), shadows[branch.rs2].unset_bits()};
  const uint32_t unset = a.unset | b.unset;
  switch (branch.operation) {
    case Operation::branch_equal:
    case Operation::branch_unequal:
      return unset != 0 && ((a.value ^ b.value) & ~unset) == 0;
    case Operation::branch_less:
    case Operation::branch_not_less:
      return may_be_less_or_not(a.biased(), b.biased());
    default:
      return may_be_less_or_not(a, b);
  }
}

Shadow shadow_of_bytes(Shadow whole, uint32_t first, uint32_t size) {
  if (size >= sizeof(uint32_t)) {
    return whole;
  }
  return Shadow::unset(whole.unset_bits() >> (8 * first) & bits_of_bytes(size), whole.origin());
}

Shadow with_bytes(Shadow whole, uint32_t first, uint32_t size, Shadow part) {
  if (size >= sizeof(uint32_t)) {
    return part;
  }
  const uint32_t replaced = bits_of_bytes(size) << (8 * first);
  const uint32_t added = part.unset_bits() << (8 * first) & replaced;
  return Shadow::unset((whole.unset_bits() & ~replaced) | added,
                       (added != 0 ? part : whole).origin());
}

Shadow shadow_of_double(Shadow low, Shadow high) {
  const uint64_t unset = uint64_t{high.unset_bits()} << 32 | low.unset_bits();
  uint32_t bits = 0;
  for (uint32_t byte = 0; byte < sizeof unset; ++byte) {
    bits |= (unset >> (8 * byte) & 0xff) != 0 ? 0xfU << (4 * byte) : 0;
  }
  return Shadow::unset(bits, first_unset(low, high).origin());
}

Shadow word_of_double(Shadow whole, uint32_t word) {
  uint32_t bits = 0;
  for (uint32_t byte = 0; byte < sizeof bits; ++byte) {
    bits |= (whole.unset_bits() >> ((16 * word) + (4 * byte)) & 0xf) != 0 ? 0xffU << (8 * byte) : 0;
  }
  return Shadow::unset(bits, whole.origin());
}

Shadow shadow_of_loaded(const Op& load, Shadow bytes) {
  if (!bytes.is_unset() || is_float_register(load.rd)) {
    return bytes;
  }
  return Shadow::unset(extend_loaded(load, bytes.unset_bits()), bytes.origin());
}

}  // namespace limn::sim
