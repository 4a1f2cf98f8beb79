#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <array>

#include "cores.h"
#include "own_flags.h"

namespace limn::ir {

// What each half of a mixed kernel keeps. A half starts from the effects that are its core's, and
// keeps what those need. Where that is a value of the other core's, the value crosses over.
class SplitPlan {
 public:
  // Nothing, after an error, if something would have to cross that cannot.
  static std::optional<SplitPlan> of(mlir::func::FuncOp function);

  bool keeps(Core core, mlir::Operation* op) const { return half(core).ops.contains(op); }

  // Each goes from its owner to the other core.
  llvm::ArrayRef<mlir::Value> crossings() const { return crossings_.getArrayRef(); }

  // The writes to global memory that the other core uses too, in an order that the kernel's own
  // flags leave open.
  llvm::ArrayRef<mlir::Operation*> shared_writes() const { return shared_writes_.getArrayRef(); }

 private:
  struct Half {
    llvm::DenseSet<mlir::Operation*> ops;
    llvm::DenseSet<mlir::Value> values;
    llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Operation*>> users;  // By buffer.
  };

  Half& half(Core core) { return halves_[static_cast<size_t>(core)]; }
  const Half& half(Core core) const { return halves_[static_cast<size_t>(core)]; }

  void survey(mlir::Operation* op);
  void keep(Core core, mlir::Operation* op);
  void keep_inputs(Core core, mlir::Operation* op);
  void keep_around(Core core, mlir::Region* region);
  void need(Core core, mlir::Value value);
  void use_buffer(Core core, mlir::Value buffer, mlir::Operation* user);
  void settle();
  bool add_shared_writes(const OwnFlags& flags);

  std::array<Half, 2> halves_;
  llvm::SmallVector<std::pair<Core, mlir::Operation*>> ops_to_follow_;
  llvm::SmallVector<std::pair<Core, mlir::Value>> values_to_follow_;
  llvm::MapVector<mlir::Value, llvm::SmallVector<mlir::Operation*>> writers_;  // By buffer.
  llvm::SetVector<mlir::Value> crossings_;
  llvm::SetVector<mlir::Operation*> shared_writes_;
  bool has_failed_ = false;
};

}  // namespace limn::ir
