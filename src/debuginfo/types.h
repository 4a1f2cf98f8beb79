#pragma once

#include <string>
#include <vector>

#include "dwarf/scopes.h"

namespace limn::debuginfo {

// A variable's type as `debuginfo.json` has it: the type of its elements, and an array's extents.
struct TypeShape {
  std::string element;
  std::vector<uint64_t> extents;  // The slowest first. 0 where the extent is not a constant.
};

// `type` is empty for `void`.
TypeShape describe_type(const dwarf::Scopes& scopes, dwarf::EntryRef type);

}  // namespace limn::debuginfo
