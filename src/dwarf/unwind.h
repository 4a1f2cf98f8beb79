#pragma once

#include "dwarf/expression.h"
#include "dwarf/frame_rules.h"

namespace limn::dwarf {

// The canonical frame address of the frame that the rules are for.
Computed find_cfa(const FrameRules& rules, const FrameState& frame);

// Turns one frame's registers into its caller's, and returns the address at which the caller goes
// on: 0 if there is no caller. On failure the registers are left as they were.
// `stack_pointer` is that register's DWARF number.
Computed unwind(const FrameRules& rules, size_t stack_pointer, Registers& registers,
                Target& target);

}  // namespace limn::dwarf
