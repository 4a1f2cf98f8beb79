#pragma once

#include <mlir/Dialect/Arith/IR/Arith.h>

namespace limn::ir {

// Its second operand is the divisor.
inline bool divides_integers(mlir::Operation* op) {
  using namespace mlir::arith;
  return mlir::isa<DivSIOp, DivUIOp, RemSIOp, RemUIOp, FloorDivSIOp, CeilDivSIOp, CeilDivUIOp>(op);
}

// Has it divide by 1 in the place of 0, on which a CPU traps.
inline void replace_zero_divisor(mlir::Operation* division) {
  mlir::OpBuilder builder(division);
  const mlir::Location place = division->getLoc();
  const mlir::Value divisor = division->getOperand(1);
  const mlir::Value one =
      builder.create<mlir::arith::ConstantOp>(place, builder.getOneAttr(divisor.getType()));
  division->setOperand(1, builder.create<mlir::arith::MaxUIOp>(place, divisor, one));
}

}  // namespace limn::ir
