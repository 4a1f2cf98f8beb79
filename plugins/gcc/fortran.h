#pragma once

#include "gcc/gcc.h"

namespace limn::summary::gcc {

// Runs `parse_file`, and returns the unit's record; nothing if it has errors or cannot be
// summarized.
std::optional<std::string> parse_and_summarize_fortran(void (*parse_file)());

void mark_fortran_trees();

}  // namespace limn::summary::gcc
