#include "dwarf/operand.h"

#include <algorithm>

#include "dwarf/operations.h"

namespace limn::dwarf {
namespace {

using OperandKind = OperandType::Kind;

std::optional<uint64_t> shift(uint8_t code, Operand value, uint64_t count) {
  constexpr uint64_t widest_shift = 63;
  switch (code) {
    case operation::shl:
      return count > widest_shift ? 0 : value.bits << count;
    case operation::shr:
      return count > widest_shift ? 0 : value.bits >> count;
    case operation::shra:
      return value.as_signed() >> std::min(count, widest_shift);
    default:
      return std::nullopt;
  }
}

std::optional<uint64_t> combine_without_sign(uint8_t code, uint64_t left, uint64_t right) {
  switch (code) {
    case operation::plus:
      return left + right;
    case operation::minus:
      return left - right;
    case operation::mul:
      return left * right;
    case operation::bitwise_and:
      return left & right;
    case operation::bitwise_or:
      return left | right;
    case operation::bitwise_xor:
      return left ^ right;
    default:
      return std::nullopt;
  }
}

// DWARF wants both operands of one type, but Clang mixes a converted value with generic ones. That
// is safe as long as the generic one has all the bits that the result needs.
std::optional<OperandType> shared_type(OperandType left, OperandType right) {
  if (left.kind == OperandKind::generic && left.bit_count >= right.bit_count) {
    return right;
  }
  if (right.kind == OperandKind::generic && right.bit_count >= left.bit_count) {
    return left;
  }
  return left.bit_count == right.bit_count ? std::optional(left) : std::nullopt;
}

uint64_t quotient(Operand left, Operand right) {
  if (left.type.kind == OperandKind::unsigned_integer) {
    return left.bits / right.bits;
  }
  // The lowest number divided by -1 would trap.
  return right.as_signed() == -1 ? -left.bits : left.as_signed() / right.as_signed();
}

uint64_t remainder(Operand left, Operand right) {
  if (left.type.kind != OperandKind::signed_integer) {
    return left.bits % right.bits;
  }
  return right.as_signed() == -1 ? 0 : left.as_signed() % right.as_signed();
}

template <typename Number>
std::optional<bool> compare(uint8_t code, Number left, Number right) {
  switch (code) {
    case operation::eq:
      return left == right;
    case operation::ne:
      return left != right;
    case operation::lt:
      return left < right;
    case operation::le:
      return left <= right;
    case operation::gt:
      return left > right;
    case operation::ge:
      return left >= right;
    default:
      return std::nullopt;
  }
}

std::optional<Operand> combine_with_sign(uint8_t code, Operand left, Operand right,
                                         OperandType generic) {
  if (code == operation::div || code == operation::mod) {
    if (right.bits == 0) {
      return std::nullopt;
    }
    const uint64_t bits = code == operation::div ? quotient(left, right) : remainder(left, right);
    return Operand::wrapped(bits, left.type);
  }
  const std::optional<bool> holds = left.type.kind == OperandKind::unsigned_integer
                                        ? compare(code, left.bits, right.bits)
                                        : compare(code, left.as_signed(), right.as_signed());
  if (!holds) {
    return std::nullopt;
  }
  return Operand::wrapped(*holds ? 1 : 0, generic);
}

}  // namespace

std::optional<Operand> convert(Operand value, OperandType type) {
  if (value.type.kind == OperandKind::opaque || type.kind == OperandKind::opaque) {
    return std::nullopt;
  }
  const bool is_widened = type.bit_count > value.type.bit_count;
  if (is_widened && value.type.kind == OperandKind::generic && value.as_signed() < 0) {
    return std::nullopt;
  }
  const bool has_sign = value.type.kind == OperandKind::signed_integer;
  return Operand::wrapped(has_sign ? value.as_signed() : value.bits, type);
}

std::optional<Operand> combine(uint8_t code, Operand left, Operand right, OperandType generic) {
  if (left.type.kind == OperandKind::opaque || right.type.kind == OperandKind::opaque) {
    return std::nullopt;
  }
  if (const std::optional<uint64_t> bits = shift(code, left, right.bits)) {
    return Operand::wrapped(*bits, left.type);
  }
  if (const std::optional<uint64_t> bits = combine_without_sign(code, left.bits, right.bits)) {
    const std::optional<OperandType> type = shared_type(left.type, right.type);
    return type ? std::optional(Operand::wrapped(*bits, *type)) : std::nullopt;
  }
  return left.type == right.type ? combine_with_sign(code, left, right, generic) : std::nullopt;
}

}  // namespace limn::dwarf
