#include "arch/meaning.h"

#include <algorithm>

namespace limn::arch {
namespace {

void add_once(std::vector<RegisterOperand>& operands, const RegisterOperand& operand) {
  if (operand.target->kind == Register::Kind::zero) {
    return;
  }
  const auto same = std::ranges::find_if(operands, [&](const RegisterOperand& other) {
    return other.target == operand.target && other.first_byte == operand.first_byte &&
           (other.size == operand.size || !operand.format.is_vector);
  });
  if (same == operands.end()) {
    operands.push_back(operand);
    return;
  }
  const bool is_address = same->is_address && operand.is_address;
  const uint8_t terms = same->terms | operand.terms;
  if (operand.size > same->size) {
    *same = operand;
  }
  same->is_address = is_address;
  same->terms = terms;
}

}  // namespace

size_t term_count(Operation operation) {
  using enum Operation;
  switch (operation) {
    case other:
      return 0;
    case constant:
    case negate:
    case absolute:
    case square_root:
    case convert:
      return 1;
    case multiply_add:
    case multiply_subtract:
    case negated_multiply_add:
    case negated_multiply_subtract:
      return 3;
    default:
      return 2;
  }
}

void Meaning::add_read(const RegisterOperand& operand) {
  add_once(reads, operand);
}

void Meaning::add_write(const RegisterOperand& operand) {
  add_once(writes, operand);
}

}  // namespace limn::arch
