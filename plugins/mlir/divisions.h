#pragma once

#include <mlir/Dialect/Arith/IR/Arith.h>

namespace limn::ir {

// Its second operand is the divisor.
inline bool divides_integers(mlir::Operation* op) {
  using namespace mlir::arith;
  return mlir::isa<DivSIOp, DivUIOp, RemSIOp, RemUIOp, FloorDivSIOp, CeilDivSIOp, CeilDivUIOp>(op);
}

}  // namespace limn::ir
