#include "checks/value_marks.h"

#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Interfaces/ControlFlowInterfaces.h>

#include "divisions.h"
#include "launch/engine/marks.h"

namespace limn::ir {
namespace {

using namespace mlir;
using engine::Flaw;
using Relation = arith::CmpIPredicate;

// An index is used where a loop carries it, which spares all counters a mark.
bool carries_mark(Value value) {
  return value.getType().isIntOrFloat();
}

bool can_be_nan(Value value) {
  return isa<FloatType>(value.getType()) && value.getType().getIntOrFloatBitWidth() > 8;
}

bool computes_scalars(Operation* op) {
  return is_library_call(op) ||
         (isa_and_present<arith::ArithDialect, math::MathDialect>(op->getDialect()) &&
          op->getResult(0).getType().isIntOrIndexOrFloat());
}

bool may_make_nan(Operation* op) {
  return can_be_nan(op->getResult(0)) &&
         (!isa_and_present<arith::ArithDialect>(op->getDialect()) ||
          isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp, arith::RemFOp>(op));
}

bool has_absorber(Operation* op) {
  return isa<arith::MulFOp, arith::MulIOp, arith::AndIOp>(op) ||
         (isa<arith::OrIOp>(op) && op->getResult(0).getType().isInteger(1));
}

Value is_zero(ArithmeticBuilder& builder, Value number) {
  const Value zero = builder.add<arith::ConstantOp>(builder.getZeroAttr(number.getType()));
  return isa<FloatType>(number.getType())
             ? builder.add<arith::CmpFOp>(arith::CmpFPredicate::OEQ, number, zero)
             : builder.add<arith::CmpIOp>(Relation::eq, number, zero);
}

Value mark_constant(ArithmeticBuilder& builder, Flaw flaw, engine::Site site = 0) {
  return builder.integer(engine::make_mark(flaw, site), 32);
}

}  // namespace

// A view of bytes has another base than its buffer, so its marks could not be found.
ValueMarks::ValueMarks(Hooks& hooks, func::FuncOp function) : hooks_(hooks) {
  const engine::Checks& checks = hooks.request().checks;
  are_on_ = (checks.division || checks.nan || checks.uninitialised) &&
            !function.walk([](memref::ViewOp) { return WalkResult::interrupt(); }).wasInterrupted();
  for (Block& block : llvm::drop_begin(function.getBody())) {
    for (const Value each : SmallVector<Value>(block.getArguments())) {
      if (are_on_ && carries_mark(each)) {
        marks_[each] =
            block.addArgument(IntegerType::get(function.getContext(), 32), each.getLoc());
      }
    }
  }
}

Value ValueMarks::of(ArithmeticBuilder& builder, Value value) const {
  const Value mark = marks_.lookup(value);
  return mark ? mark : mark_constant(builder, Flaw::none);
}

// Returns null if all are always sound.
Value ValueMarks::worst_of(ArithmeticBuilder& builder, ValueRange values) const {
  Value worst;
  for (const Value each : values) {
    if (const Value mark = marks_.lookup(each)) {
      worst = worst ? builder.add<arith::MaxUIOp>(worst, mark) : mark;
    }
  }
  return worst;
}

void ValueMarks::check_uses(ArithmeticBuilder& builder, ValueRange values) {
  if (const Value mark = worst_of(builder, values)) {
    const Value is_error = builder.add<arith::CmpIOp>(
        Relation::uge, mark, builder.integer(engine::least_error_mark, 32));
    hooks_.call_if(builder, is_error, launch::hook::refuse_use, {mark, hooks_.site(builder)});
  }
}

// A sound zero decides a product, whatever the other factor is, and a sound truth decides an `or`.
Value ValueMarks::absorb(ArithmeticBuilder& builder, Operation* op, Value mark) const {
  const auto absorbs = [&](Value each) {
    return isa<arith::OrIOp>(op) ? each : is_zero(builder, each);
  };
  const auto absorbs_soundly = [&](Value each) {
    return builder.add<arith::AndIOp>(absorbs(each), is_zero(builder, of(builder, each)));
  };
  const Value has_one = builder.add<arith::OrIOp>(absorbs_soundly(op->getOperand(0)),
                                                  absorbs_soundly(op->getOperand(1)));
  return builder.add<arith::SelectOp>(
      builder.add<arith::AndIOp>(has_one, absorbs(op->getResult(0))),
      mark_constant(builder, Flaw::none), mark);
}

// A result that has become NaN gets its mark, and one that is not NaN loses any such.
Value ValueMarks::trace_nan(ArithmeticBuilder& builder, Operation* op, Value mark) const {
  const Value sound = mark_constant(builder, Flaw::none);
  mark = mark ? mark : sound;
  const Value without_nan = builder.add<arith::SelectOp>(
      builder.add<arith::CmpIOp>(Relation::ult, mark, mark_constant(builder, Flaw::masked_off)),
      sound, mark);
  if (!can_be_nan(op->getResult(0))) {
    return without_nan;
  }
  if (may_make_nan(op)) {
    Value own = mark_constant(builder, Flaw::nan, hooks_.site_of(op->getLoc()));
    for (const Value each : llvm::make_filter_range(op->getOperands(), can_be_nan)) {
      own = builder.add<arith::SelectOp>(builder.is_nan(each), sound, own);
    }
    mark = builder.add<arith::MaxUIOp>(mark, own);
  }
  return builder.add<arith::SelectOp>(builder.is_nan(op->getResult(0)), mark, without_nan);
}

void ValueMarks::pass_on(Operation* op) {
  const engine::Checks& checks = hooks_.request().checks;
  ArithmeticBuilder builder(op);
  builder.setInsertionPointAfter(op);
  Value mark = worst_of(builder, op->getOperands());
  if (auto select = dyn_cast<arith::SelectOp>(op); select && mark) {
    const Value chosen =
        builder.add<arith::SelectOp>(select.getCondition(), of(builder, select.getTrueValue()),
                                     of(builder, select.getFalseValue()));
    mark = builder.add<arith::MaxUIOp>(chosen, of(builder, select.getCondition()));
  } else if (has_absorber(op) && mark) {
    mark = absorb(builder, op, mark);
  } else if (divides_integers(op) && checks.division) {
    mark = builder.add<arith::SelectOp>(
        is_zero(builder, op->getOperand(1)),
        mark_constant(builder, Flaw::zero_divisor, hooks_.site_of(op->getLoc())),
        mark ? mark : mark_constant(builder, Flaw::none));
  }
  const bool may_lose_nan = mark && llvm::any_of(op->getOperands(), can_be_nan) &&
                            !isa<arith::SelectOp, arith::ExtFOp, arith::TruncFOp>(op);
  if (checks.nan && (may_make_nan(op) || may_lose_nan)) {
    mark = trace_nan(builder, op, mark);
  }
  for (const Value result : op->getResults()) {
    if (mark) {
      marks_[result] = mark;
    }
  }
}

void ValueMarks::visit(Operation* op) {
  if (!are_on_) {
    return;
  }
  if (computes_scalars(op)) {
    pass_on(op);
    return;
  }
  ArithmeticBuilder builder(op);
  SmallVector<Value> used(op->getOperands());
  if (auto branch = dyn_cast<BranchOpInterface>(op)) {
    for (unsigned index = 0; index < op->getNumSuccessors(); ++index) {
      SuccessorOperands passed = branch.getSuccessorOperands(index);
      for (const Value each : SmallVector<Value>(passed.getForwardedOperands())) {
        if (carries_mark(each)) {
          passed.append(of(builder, each));
          used.erase(llvm::find(used, each));
        }
      }
    }
  }
  check_uses(builder, used);
}

}  // namespace limn::ir
