#pragma once

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/Operation.h>

// Where values and memory come from, through loops, branches and views.
namespace limn::ir {

// `scf.for`, `scf.if` and `scf.while`. Any other op's regions are a part of that op.
bool is_control_flow(mlir::Operation* op);

// Templates' names differ between GCC and Clang, and so do the ids of MLIR's traits. Since Debian
// builds MLIR with Clang, nothing in this folder may use `hasTrait`, nor `matchPattern`, which
// does.
inline bool ends_block(mlir::Operation* op) {
  return op->getNextNode() == nullptr;
}

// Visits the ops that the split deals in, each before those within it.
void for_each_statement(mlir::Operation* function,
                        llvm::function_ref<void(mlir::Operation*)> visit);

// The values that decide which of its regions run.
llvm::SmallVector<mlir::Value> controls_of(mlir::Operation* control_flow);

// For a value that control flow carries, those that it may stand for; else none.
llvm::SmallVector<mlir::Value> carried_by(mlir::Value value);

// The values that it may stand for in the end, none of which is carried.
llvm::SetVector<mlir::Value> makers_of(mlir::Value value);

// The arguments, allocations and globals that a memref may be a view of.
llvm::SetVector<mlir::Value> buffers_of(mlir::Value memref);

// Whether only one core can reach it.
bool is_local(mlir::Value buffer);

struct BufferAccess {
  mlir::Value buffer;
  bool writes = false;
};

// With those of the ops within it. An op that does not say may write all that it is given.
llvm::SmallVector<BufferAccess> accesses_of(mlir::Operation* op);

}  // namespace limn::ir
