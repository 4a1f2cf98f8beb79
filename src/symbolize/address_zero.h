#pragma once

#include "symbolize/claims.h"

namespace limn::symbolize {

// Linkers put all discarded code at address 0, where firmware also has live code. This finds the
// one function and the one sequence, of all that start there, that are live. Where the evidence
// cannot tell, it finds none: no line is better than a line of discarded code.
Location find_live_at_zero(const dwarf::UnitIndex& units, const Symbols& symbols,
                           const FunctionNames& names);

}  // namespace limn::symbolize
