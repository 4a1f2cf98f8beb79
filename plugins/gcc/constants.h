#pragma once

#include "gcc/gcc.h"

// When it optimises, GCC's C parser puts the values of `const` variables in their place, and folds
// them. These do the same at every level, so that the summary does not depend on it.
namespace limn::summary::gcc {

// The initial value of a scalar that is constant; null for any other.
tree fixed_value_of(tree variable);

// A number or a string; null if it is not one.
tree constant_of(tree expression);

std::string text_of_constant(tree constant);

}  // namespace limn::summary::gcc
