#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dwarf/entry.h"
#include "dwarf/scopes.h"
#include "limn/element.hpp"

namespace limn::debuginfo {

inline dwarf::EntryRef type_of(dwarf::EntryRef entry) {
  return find_field(entry, dwarf::Attribute::type).reference();
}

// A variable's type as `debuginfo.json` has it: the type of its elements, and an array's extents.
struct TypeShape {
  std::string element;
  std::vector<uint64_t> extents;      // The slowest first. 0 where the extent is not a constant.
  std::vector<int64_t> lower_bounds;  // Only Fortran's arrays have them, in the same order.
  dwarf::EntryRef entry;              // The elements' type, behind any typedefs and qualifiers.
};

// `type` is empty for `void`.
TypeShape describe_type(const dwarf::Scopes& scopes, dwarf::EntryRef type);

// For a base type. A complex number gives the type of its parts.
std::optional<ElementType> number_type_of(dwarf::EntryRef type);
bool is_complex(dwarf::EntryRef type);

}  // namespace limn::debuginfo
