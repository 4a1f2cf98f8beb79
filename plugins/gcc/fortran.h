#pragma once

#include "gcc/gcc.h"

namespace limn::summary::gcc {

// The unit's record; nothing if it has errors or cannot be summarized. It is to be called in the
// place of `parse_file`, which is still to be run afterwards.
std::optional<std::string> summarize_fortran(void (*parse_file)());

void mark_fortran_trees();

}  // namespace limn::summary::gcc
