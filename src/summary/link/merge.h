#pragma once

#include <set>

#include "summary/records/inputs.h"

namespace limn::summary {

// Links the units, and works out all that takes the whole program to know. Its time is linear in
// their size and in the number of their calls' candidates.
Program merge(Inputs inputs);

// The linkage names that are known outside the summaries' own calls and accesses.
struct NamedSymbols {
  std::unordered_set<std::string> exported;
  std::set<std::pair<std::string, Index>> unlisted;  // With the file that names it.
};

// Its steps, in their order.
NamedSymbols take_named_symbols(Inputs& inputs);
Program link_units(Inputs inputs);
void mark_runtimes(Program& program);
void mark_named(Program& program, const NamedSymbols& named);
void expose_pointer_calls(Program& program);
void find_candidates(Program& program);
void follow_pointers(Program& program);
void remove_hidden_variables(Program& program);
void settle_attributes(Program& program);
void choose_keys(Program& program);

// Sorts the accesses that following pointers has given the body, and drops the repeats.
void tidy_accesses(const Program& program, Body& body);

}  // namespace limn::summary
