#pragma once

#include "debuginfo/values/value_type.h"

// The single numbers that a variable is made of.
namespace limn::debuginfo {

struct TypePart {
  uint64_t offset = 0;
  ElementType type = ElementType::u8;
  // It is a byte of a union, of bit-fields, of padding, or of a type that is not known.
  bool is_raw = false;
};

// Returns the number that has the byte at `offset`, which is within the type. If `path` is given,
// it gets what follows the variable's name in the source, as `[1][2].heat`.
TypePart part_at(const ValueType& type, uint64_t offset, std::string* path = nullptr);

// Appends the subscripts of an array's element, as `[1][2]` or Fortran's `(3,2)`.
void append_subscripts(std::string& path, const ValueType& type, uint64_t element);

}  // namespace limn::debuginfo
