#pragma once

#include "checks/hooks.h"

namespace limn::ir {

// Has a function compute a mark beside each scalar, by the rules of src/launch/engine/marks.h. Its
// ops are visited in an order in which values come before their uses.
class ValueMarks {
 public:
  // The function's control flow is branches between blocks.
  ValueMarks(Hooks& hooks, mlir::func::FuncOp function);

  bool are_on() const { return are_on_; }

  // Returns an i32, which may be the constant 0.
  mlir::Value of(ArithmeticBuilder& builder, mlir::Value value) const;
  void set(mlir::Value value, mlir::Value mark) { marks_[value] = mark; }

  // Ends the launch if one of the values has a flaw that is an error.
  void check_uses(ArithmeticBuilder& builder, mlir::ValueRange values);

  // It is for any op that does not touch memory.
  void visit(mlir::Operation* op);

 private:
  mlir::Value worst_of(ArithmeticBuilder& builder, mlir::ValueRange values) const;
  mlir::Value absorb(ArithmeticBuilder& builder, mlir::Operation* op, mlir::Value mark) const;
  mlir::Value trace_nan(ArithmeticBuilder& builder, mlir::Operation* op, mlir::Value mark) const;
  void pass_on(mlir::Operation* op);

  Hooks& hooks_;
  bool are_on_;
  llvm::DenseMap<mlir::Value, mlir::Value> marks_;  // A value that is not here is always sound.
};

}  // namespace limn::ir
