#pragma once

#include "launch/lowering/builder.h"

// Memory and integers hold addresses, and only a program's values hold pointers.
namespace limn::engine {

Value to_addresses(Builder& builder, const Value& pointers);
Value to_pointers(Builder& builder, const Value& addresses, const Type& type);

}  // namespace limn::engine
