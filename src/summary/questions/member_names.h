#pragma once

#include "summary/members/structures.h"

namespace limn::summary {

// A variable, one of its members, or a type's member in all the objects of that type.
struct NamedData {
  Index variable = none;
  std::vector<MemberStep> steps;  // Without a variable, there is just one.
  std::string member_text;        // `%field%density`, `->x`, or a type's `State::heat`.
};

// Finds variables, or else members: `s%dst`, `state.heat` and `p->x` of variables,
// and `State::heat` and `field_type%density` of types. Subscripts are ignored. Throws `Error` if
// there is none.
std::vector<NamedData> find_data(const Program& program, std::string_view name);

}  // namespace limn::summary
