#include "places.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/ImplicitLocOpBuilder.h>

#include "dialects.h"
#include "divisions.h"
#include "launch/library.h"
#include "value_flow.h"

namespace limn::ir {
namespace {

using namespace mlir;

void call_runtime(ImplicitLocOpBuilder& builder, ModuleOp module, StringRef name, Value argument) {
  auto callee = module.lookupSymbol<func::FuncOp>(name);
  if (!callee) {
    OpBuilder top(module.getBodyRegion());
    callee = top.create<func::FuncOp>(module.getLoc(), name,
                                      top.getFunctionType(argument.getType(), {}));
    callee.setPrivate();
  }
  builder.create<func::CallOp>(callee, argument);
}

// The code generator may move a division before a call, so the division itself must not trap.
void check_divisor(ImplicitLocOpBuilder& builder, ModuleOp module, Operation* division) {
  const Value divisor = division->getOperand(1);
  const Value zero = builder.create<arith::ConstantOp>(builder.getZeroAttr(divisor.getType()));
  const Value is_zero = builder.create<arith::CmpIOp>(arith::CmpIPredicate::eq, divisor, zero);
  call_runtime(builder, module, launch::divisor_function,
               builder.create<arith::ExtUIOp>(builder.getI32Type(), is_zero));
  replace_zero_divisor(division);
}

}  // namespace

void mark_places(func::FuncOp function, std::vector<Location>& places) {
  auto module = function->getParentOfType<ModuleOp>();
  const auto is_global = [](const BufferAccess& each) { return !is_local(each.buffer); };
  for_each_statement(function, [&](Operation* op) {
    const bool divides = divides_integers(op) && op->getOperand(1).getType().isIntOrIndex();
    const bool may_fail = divides || isa<hivm::SyncBlockWaitOp>(op) ||
                          (!is_control_flow(op) && llvm::any_of(accesses_of(op), is_global));
    if (!may_fail) {
      return;
    }
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    call_runtime(builder, module, launch::place_function,
                 builder.create<arith::ConstantIntOp>(places.size(), 32));
    places.push_back(op->getLoc());
    if (divides) {
      check_divisor(builder, module, op);
    }
  });
}

}  // namespace limn::ir
