#pragma once

#include "dialects.h"

// Which of a mixed kernel's two cores runs an op, and holds a value.
namespace limn::ir {

// `either` is for what each core can do for itself: scalars, views, control flow and loads.
enum class Core : uint8_t { cube, vector, either };

constexpr Core other_than(Core core) {
  return core == Core::cube ? Core::vector : Core::cube;
}

hivm::CoreType core_type_of(Core core);

Core core_of(mlir::Operation* op);

// A value that control flow carries belongs to the vector core if any of its makers does.
Core owner_of(mlir::Value value);

// By its attribute, else its value's producer, else that value's other users; never `either`.
Core infer_core(hivm::DebugOp debug);

}  // namespace limn::ir
