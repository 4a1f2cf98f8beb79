#pragma once

#include "gcc/entities.h"

namespace limn::summary::gcc {

// Gives a function its outline. The walker has been through it, and has added all its entities.
void add_outline(Entities& entities, Index index, tree function);

}  // namespace limn::summary::gcc
