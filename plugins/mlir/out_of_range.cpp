// On an operand that is out of range, LLVM's instructions trap or give any value. These rewrites
// give what the device does.

#include <cmath>

#include "arithmetic_builder.h"
#include "divisions.h"
#include "passes.h"

namespace limn::ir {
namespace {

using namespace mlir;

// The device saturates to at least 32 bits, with 0 for a NaN, and then keeps the low bits.
Value convert_to_integer(ArithmeticBuilder& builder, Operation* op) {
  const Type type = op->getResult(0).getType();
  const unsigned width = std::max(type.getIntOrFloatBitWidth(), 32U);
  const Type wide = builder.getIntegerType(width);
  const bool is_unsigned = isa<arith::FPToUIOp>(op) && type == wide;
  const Value number = builder.widen_to_f32(op->getOperand(0));
  Value result = is_unsigned ? builder.add<arith::FPToUIOp>(wide, number)
                             : builder.add<arith::FPToSIOp>(wide, number);
  const auto replace_if = [&](Value condition, const APInt& limit) {
    result = builder.add<arith::SelectOp>(condition, builder.integer_like(result, limit), result);
  };
  const auto compare = [&](arith::CmpFPredicate predicate, double bound) {
    return builder.add<arith::CmpFOp>(predicate, number, builder.float_like(number, bound));
  };
  const double end = std::ldexp(1.0, static_cast<int>(is_unsigned ? width : width - 1));
  replace_if(compare(arith::CmpFPredicate::OGE, end),
             is_unsigned ? APInt::getMaxValue(width) : APInt::getSignedMaxValue(width));
  replace_if(compare(arith::CmpFPredicate::OLE, is_unsigned ? 0 : -end),
             is_unsigned ? APInt::getZero(width) : APInt::getSignedMinValue(width));
  replace_if(builder.is_nan(number), APInt::getZero(width));
  return type == wide ? result : builder.add<arith::TruncIOp>(type, result);
}

// A shift by the width or more leaves no bit but the sign's copies, as `soft_simd_mode` asks.
Value shift_without_limit(ArithmeticBuilder& builder, Operation* op) {
  const Value number = op->getOperand(0);
  const Value distance = op->getOperand(1);
  const unsigned width = number.getType().getIntOrFloatBitWidth();
  const Value longest = builder.integer_like(number, APInt(width, width - 1));
  if (isa<arith::ShRSIOp>(op)) {
    return builder.add<arith::ShRSIOp>(number, builder.add<arith::MinUIOp>(distance, longest));
  }
  const Value fits = builder.add<arith::CmpIOp>(arith::CmpIPredicate::ule, distance, longest);
  return builder.add<arith::SelectOp>(fits, builder.clone(*op)->getResult(0),
                                      builder.integer_like(number, APInt::getZero(width)));
}

void define_remainder_by_zero(Operation* op) {
  Value remainder = op->getResult(0);
  const unsigned width = remainder.getType().getIntOrFloatBitWidth();
  ArithmeticBuilder builder(op);
  builder.setInsertionPointAfter(op);
  const Value is_by_zero =
      builder.add<arith::CmpIOp>(arith::CmpIPredicate::eq, op->getOperand(1),
                                 builder.integer_like(remainder, APInt::getZero(width)));
  // Ascend's compiler has one constant for uint8 and uint16.
  const bool is_uint16 = isa<arith::RemUIOp>(op) && width == 16;
  const APInt substitute = is_uint16 ? APInt(width, UINT8_MAX) : APInt::getAllOnes(width);
  const Value chosen = builder.add<arith::SelectOp>(
      is_by_zero, builder.integer_like(remainder, substitute), remainder);
  remainder.replaceAllUsesExcept(chosen, chosen.getDefiningOp());
}

bool gives_integer(Operation* op) {
  return op->getNumResults() == 1 && isa<IntegerType>(op->getResult(0).getType());
}

}  // namespace

void guard_division(Operation* division) {
  if (isa<arith::RemSIOp, arith::RemUIOp>(division) && gives_integer(division)) {
    define_remainder_by_zero(division);
  }
  ArithmeticBuilder builder(division);
  const Value divisor = division->getOperand(1);
  const Value one = builder.add<arith::ConstantOp>(builder.getOneAttr(divisor.getType()));
  division->setOperand(1, builder.add<arith::MaxUIOp>(divisor, one));
}

// The lanes that a mask leaves out are often 0.
LogicalResult guard_divisions(ModuleOp module) {
  module.walk([](Operation* op) {
    if (divides_integers(op) && op->getParentOfType<linalg::LinalgOp>()) {
      guard_division(op);
    }
  });
  return success();
}

LogicalResult guard_conversions_and_shifts(ModuleOp module) {
  module.walk([](Operation* op) {
    const bool converts = isa<arith::FPToSIOp, arith::FPToUIOp>(op);
    if ((converts || isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op)) && gives_integer(op)) {
      ArithmeticBuilder builder(op);
      op->getResult(0).replaceAllUsesWith(converts ? convert_to_integer(builder, op)
                                                   : shift_without_limit(builder, op));
      op->erase();
    }
  });
  return success();
}

}  // namespace limn::ir
