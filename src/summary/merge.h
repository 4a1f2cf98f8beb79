#pragma once

#include "summary/inputs.h"

namespace limn::summary {

// Links the units, and works out all that takes the whole program to know. Its time is linear in
// their size and in the number of their calls' candidates.
Program merge(Inputs inputs);

// Its steps, in their order.
Program link_units(Inputs inputs);
void expose_pointer_calls(Program& program);
void find_candidates(Program& program);
void follow_pointers(Program& program);
void remove_hidden_variables(Program& program);
void settle_attributes(Program& program);
void choose_keys(Program& program);

}  // namespace limn::summary
