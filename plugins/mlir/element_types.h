#pragma once

#include <mlir/IR/Types.h>

#include <optional>

#include "limn/element.hpp"

namespace limn::ir {

// Nothing for a type that cannot be printed. A signless integer is signed unless `is_unsigned`.
std::optional<ElementType> element_type_of(mlir::Type type, bool is_unsigned = false);

}  // namespace limn::ir
