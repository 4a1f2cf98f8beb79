#pragma once

#include "gcc/gcc.h"

// gfortran gives every array one dimension, and keeps the source's beside the type.
namespace limn::summary::gcc {

// Each is a constant, a temporary that the procedure sets on entry, or null if it is not known.
struct ArrayDimension {
  tree lower = nullptr;
  tree upper = nullptr;
  tree stride = nullptr;  // In elements.
};

struct ArrayShape {
  std::vector<ArrayDimension> dimensions;  // The fastest comes first.
  tree offset = nullptr;                   // It is added to the subscripts times their strides.
};

// The type is an array's or a descriptor's, in Fortran. Any other has no dimensions. A descriptor's
// bounds are in the descriptor, so only their number counts.
ArrayShape shape_of(tree type);

tree element_type_of(tree descriptor);

}  // namespace limn::summary::gcc
