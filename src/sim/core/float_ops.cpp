#include <utility>

#include "sim/core/op.h"

namespace limn::sim {
namespace {

uint64_t sign_to_inject(const Op& op, uint64_t a, uint64_t b) {
  if (op.variant == variant::product_of_signs) {
    return (a ^ b) & op.format.sign();
  }
  return (op.variant == variant::opposite_sign ? ~b : b) & op.format.sign();
}

uint64_t make_float(const Op& op, const Registers& registers, SoftFloat& unit) {
  const uint64_t a = op.operand_format.unboxed(registers.values[op.rs1]);
  const uint64_t b = op.operand_format.unboxed(registers.values[op.rs2]);
  const uint32_t integer = registers.integer(op.rs1);
  const auto sign_if = [&](uint8_t negation) {
    return (op.variant & negation) != 0 ? op.format.sign() : 0;
  };
  using enum Operation;
  switch (op.operation) {
    case float_add:
      return unit.add(a, b);
    case float_subtract:
      return unit.add(a, b ^ op.format.sign());
    case float_multiply:
      return unit.multiply(a, b);
    case float_divide:
      return unit.divide(a, b);
    case float_multiply_add:
      return unit.multiply_add(
          a ^ sign_if(variant::negated_product), b,
          op.format.unboxed(registers.values[op.rs3]) ^ sign_if(variant::negated_addend));
    case float_square_root:
      return unit.square_root(a);
    case float_from_float:
      return unit.from_float(op.operand_format, a);
    case float_from_integer:
      return unit.from_integer(integer_to_convert(op, integer));
    case float_extreme:
      return unit.extreme(a, b, op.variant == variant::larger);
    case float_inject_sign:
      return op.format.magnitude(a) | sign_to_inject(op, a, b);
    case float_from_bits:
      return integer;
    default:
      std::unreachable();
  }
}

uint32_t make_integer(const Op& op, const Registers& registers, SoftFloat& unit) {
  const uint64_t a = op.format.unboxed(registers.values[op.rs1]);
  const uint64_t b = op.format.unboxed(registers.values[op.rs2]);
  using enum Operation;
  switch (op.operation) {
    case float_to_integer:
      return op.variant == variant::unsigned_integer ? unit.to_integer(a, 0, UINT32_MAX)
                                                     : unit.to_integer(a, INT32_MIN, INT32_MAX);
    case float_compare:
      if (op.variant == variant::equal) {
        return unit.is_equal(a, b) ? 1 : 0;
      }
      return unit.is_less(a, b, op.variant == variant::less_or_equal) ? 1 : 0;
    case float_classify:
      return unit.classify(a);
    case float_to_bits:
      return op.format == half_format ? static_cast<int16_t>(registers.integer(op.rs1))
                                      : registers.integer(op.rs1);
    default:
      std::unreachable();
  }
}

}  // namespace

std::optional<uint64_t> calculate_float(const Op& op, Registers& registers) {
  const Rounding rounding = op.rounding == Rounding::dynamic ? registers.rounding : op.rounding;
  if (rounding > Rounding::nearest_away) {
    return std::nullopt;
  }
  SoftFloat unit(op.format, rounding, registers.flags);
  return is_float_register(op.rd) ? make_float(op, registers, unit) | op.format.box()
                                  : make_integer(op, registers, unit);
}

}  // namespace limn::sim
