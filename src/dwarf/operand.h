#pragma once

#include <cstdint>
#include <optional>

// The values on an expression's stack and their arithmetic: DWARF 5, section 2.5.1. An operation
// gives nothing where its result is undefined, or where compilers disagree about it.
namespace limn::dwarf {

struct OperandType {
  enum class Kind : uint8_t {
    generic,  // As wide as an address. Each operation says whether it has a sign.
    signed_integer,
    unsigned_integer,
    opaque,  // Such as a float: it can be moved, but not computed with.
  };

  static constexpr uint8_t max_bit_count = 64;

  Kind kind = Kind::generic;
  uint8_t bit_count = max_bit_count;  // At least 1.

  bool operator==(const OperandType&) const = default;
};

struct Operand {
  uint64_t bits = 0;  // Those above the type's are 0.
  OperandType type;

  static Operand wrapped(uint64_t bits, OperandType type) {
    const unsigned unused = OperandType::max_bit_count - type.bit_count;
    return {.bits = bits << unused >> unused, .type = type};
  }

  int64_t as_signed() const {
    const unsigned unused = OperandType::max_bit_count - type.bit_count;
    return static_cast<int64_t>(bits << unused) >> unused;
  }
};

std::optional<Operand> convert(Operand value, OperandType type);

// `code` is that of an operation on two values. A comparison's result has the `generic` type.
std::optional<Operand> combine(uint8_t code, Operand left, Operand right, OperandType generic);

}  // namespace limn::dwarf
