#pragma once

#include "gcc/gcc.h"

namespace limn::summary::gcc {

// Returns a C++ class's name with its template's arguments, which are abbreviated if they are long.
std::string name_with_arguments(tree type);

}  // namespace limn::summary::gcc
