#include "sim/core/quick_code.h"

#include <algorithm>
#include <utility>

namespace limn::sim {
namespace {

Quick after(Quick first, size_t count) {
  return static_cast<Quick>(std::to_underlying(first) + count);
}

// Returns the kind that is as far from `first` as the operation is from the start of the list. One
// that is not listed gets the kind after them all.
Quick kind_among(Quick first, std::initializer_list<Operation> operations, Operation operation) {
  return after(first, std::ranges::find(operations, operation) - operations.begin());
}

Quick kind_of_integer(const Op& op) {
  using enum Operation;
  if (op.operation == add && op.rs2 == riscv::zero) {
    return Quick::add_immediate;
  }
  const bool is_shift = op.operation >= shift_left && op.operation <= shift_right_signed;
  if (is_shift ? op.rs2 != riscv::zero : op.operation == bit_xor && op.immediate != 0) {
    return Quick::other_integer;
  }
  return kind_among(Quick::add,
                    {add, subtract, shift_left, shift_right, shift_right_signed, bit_and, bit_or,
                     bit_xor, less_unsigned, multiply},
                    op.operation);
}

Quick kind_of_float(const Op& op) {
  using enum Operation;
  const bool has_usual_rounding =
      op.operation == float_to_integer
          ? op.rounding == Rounding::to_zero
          : op.rounding == Rounding::dynamic || op.rounding == Rounding::nearest_even;
  if (!has_usual_rounding || op.format == half_format || op.operand_format != op.format) {
    return Quick::none;
  }
  return kind_among(op.format == single_format ? Quick::single_add : Quick::double_add,
                    {float_add, float_subtract, float_multiply, float_multiply_add}, op.operation);
}

Quick kind_of_load(const Op& op) {
  if (op.format == half_format) {
    return Quick::none;
  }
  if (is_float_register(op.rd)) {
    return op.format == single_format ? Quick::load_single : Quick::load_double;
  }
  const bool is_signed = op.variant == variant::sign_extended && op.size < sizeof(uint32_t);
  return after(Quick::load_byte, (2 * std::countr_zero(op.size)) + (is_signed ? 1 : 0));
}

Quick kind_of(const Op& op) {
  using enum Operation;
  if (is_integer(op.operation)) {
    return kind_of_integer(op);
  }
  if (is_float(op.operation)) {
    return kind_of_float(op);
  }
  if (op.target != no_op && op.operation != go_on) {
    return kind_among(Quick::branch_equal,
                      {branch_equal, branch_unequal, branch_less, branch_not_less,
                       branch_less_unsigned, branch_not_less_unsigned, jump},
                      op.operation);
  }
  if (op.operation == store) {
    return after(Quick::store_byte, std::countr_zero(op.size));
  }
  if (op.operation == load) {
    return kind_of_load(op);
  }
  return op.operation == jump_to_register ? Quick::jump_to_register : Quick::none;
}

Quick kind_of_marked(const Op& op, const Mark& mark) {
  const bool is_pointer =
      mark.kind == MarkKind::local_pointer || mark.kind == MarkKind::global_pointer;
  return is_pointer && op.rs2 == riscv::zero ? Quick::pointer_mark : Quick::other_mark;
}

uint8_t handler_of(Quick own, Quick next) {
  const size_t first = std::ranges::find(paired_kinds, own) - paired_kinds.begin();
  const size_t second = std::ranges::find(paired_kinds, next) - paired_kinds.begin();
  if (first >= first_in_pair_count || second == paired_kinds.size()) {
    return std::to_underlying(own);
  }
  return quick_kind_count + (first * paired_kinds.size()) + second;
}

int32_t immediate_of(const Op& op, uint32_t index) {
  if (op.operation == Operation::float_multiply_add) {
    return op.variant << 8 | op.rs3;
  }
  return static_cast<int32_t>(op.target != no_op ? op.target - index : op.immediate);
}

}  // namespace

QuickCode::QuickCode(const Code& code, const Marks& marks)
    : ops(code.ops().size()), pointers(ops.size()) {
  Quick next = Quick::none;
  for (uint32_t index = ops.size(); index-- != 0;) {
    const Op& op = code[index];
    const Mark& mark = marks.on(index);
    const Quick kind = mark.variable != 0 ? kind_of_marked(op, mark) : kind_of(op);
    ops[index] = {handler_of(kind, std::exchange(next, kind)), op.rd, op.rs1, op.rs2,
                  immediate_of(op, index)};
    pointers[index] = Shadow::pointer(mark.variable, 0, marks.variable(mark.variable).size);
  }
}

}  // namespace limn::sim
