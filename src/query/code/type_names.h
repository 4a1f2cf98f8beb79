#pragma once

#include "debuginfo/model/model.h"

namespace limn::query {

// Returns the type of a variable's elements as its source's language has it. The debug info's
// format names numbers as Tungsten does, such as `sp` for a `float`.
std::string_view type_name_of(const debuginfo::Kernel& kernel,
                              const debuginfo::Declaration& declaration);

}  // namespace limn::query
