#pragma once

#include "gcc/gcc.h"

namespace limn::summary::gcc {

// Adds the record to the object, and to the program that link-time optimisation makes from it.
void embed(const std::string& record);

}  // namespace limn::summary::gcc
