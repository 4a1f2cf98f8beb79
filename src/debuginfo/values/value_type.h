#pragma once

#include <string>
#include <utility>
#include <vector>

#include "dwarf/scopes.h"
#include "limn/element.hpp"

namespace limn::debuginfo {

constexpr size_t max_type_depth = 16;

struct Member;

// What a variable's bytes mean.
struct ValueType {
  enum class Kind : uint8_t {
    number,
    complex,
    enumeration,
    structure,
    overlay,  // A union, or a structure with bit-fields: its members share bytes.
    bytes,    // Nothing more is known.
  };

  Kind kind = Kind::bytes;
  std::string name;
  uint64_t size = 0;                  // The bytes in one element.
  std::vector<uint64_t> shape;        // An array's extents, the slowest first.
  std::vector<int64_t> lower_bounds;  // Only Fortran's arrays have them, in the same order.
  ElementType element =
      ElementType::u8;  // The type of a number, an enumeration or a complex number's parts.
  std::vector<Member> members;
  std::vector<std::pair<std::string, uint64_t>> enumerators;  // With their bits.

  // A pointer's entry in the debug info, which tells what it points to. A memory map has none.
  dwarf::EntryRef pointer_entry;

  uint64_t whole_size() const;
  bool is_fortran_array() const { return !shape.empty() && lower_bounds.size() == shape.size(); }

  // `f32[16, 16]`
  std::string describe() const;

  bool operator==(const ValueType& other) const;
};

struct Member {
  std::string name;
  uint64_t offset = 0;
  uint32_t first_bit =
      0;  // A bit-field's start, counted from the lowest bit of the byte at `offset`.
  uint32_t bit_count = 0;  // 0 for any other member.
  ValueType type;

  // Returns whether it lies within a structure of `size` bytes, and can be read.
  bool fits_in(uint64_t size) const;

  bool operator==(const Member&) const = default;
};

// For a little-endian target. What is too deep or too large to describe is given as bytes.
ValueType read_value_type(const dwarf::Scopes& scopes, dwarf::EntryRef type);

}  // namespace limn::debuginfo
