#pragma once

#include "gcc/gcc.h"

namespace limn::summary::gcc {

// The first value that each of a function's temporaries is given.
using Definitions = std::unordered_map<tree, tree>;

// Returns the bounds of each dimension of a Fortran array, such as `0:n+1`; nothing for a scalar.
// A bound that only the running program knows is left out, as in `1:` and `:`.
std::vector<std::string> bounds_of(tree type, const Definitions& definitions = {});

}  // namespace limn::summary::gcc
