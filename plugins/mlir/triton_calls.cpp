// Triton's adapter makes each print and assert a call of a declaration that has its text.

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

#include "passes.h"

namespace limn::ir {
namespace {

using namespace mlir;

constexpr llvm::StringLiteral print_callee = "triton_print";
constexpr llvm::StringLiteral assert_callee = "triton_assert";

bool is_tritons(func::FuncOp function) {
  return function.isDeclaration() && (function.getName().starts_with(print_callee) ||
                                      function.getName().starts_with(assert_callee));
}

// Triton's own op has an integer for each operand.
bool is_marked_unsigned(func::FuncOp callee, size_t operand) {
  const auto signs = callee->getAttrOfType<DenseI32ArrayAttr>("isSigned");
  return signs && std::cmp_less(operand, signs.size()) && signs[operand] == 0;
}

LogicalResult adapt_call(func::CallOp call, func::FuncOp callee) {
  const bool is_print = callee.getName().starts_with(print_callee);
  const StringRef key = is_print ? "prefix" : "msg";
  const auto text = callee->getAttrOfType<StringAttr>(key);
  if (!text) {
    return call.emitError("the declaration of @") << callee.getName() << " has no `" << key << "`";
  }
  if (call.getNumResults() != 0) {
    return call.emitError("a print or an assert has no result");
  }
  OpBuilder builder(call);
  const auto hex = callee->getAttrOfType<BoolAttr>("hex");
  for (const auto [index, value] : llvm::enumerate(call.getOperands())) {
    if (is_print) {
      builder.create<hfusion::PrintOp>(call.getLoc(), text.getValue(), hex && hex.getValue(),
                                       is_marked_unsigned(callee, index), value);
    } else {
      builder.create<hfusion::AssertOp>(call.getLoc(), text, value);
    }
  }
  // Every print has a value, so a prefix by itself gets an empty one.
  if (is_print && call.getNumOperands() == 0) {
    const Value nothing =
        builder.create<tensor::EmptyOp>(call.getLoc(), ArrayRef<int64_t>{0}, builder.getI8Type());
    builder.create<hfusion::PrintOp>(call.getLoc(), text.getValue(), false, false, nothing);
  }
  call.erase();
  return success();
}

}  // namespace

LogicalResult adapt_triton_kernel(ModuleOp module) {
  const SymbolTable symbols(module);
  const WalkResult result = module.walk([&](func::CallOp call) -> WalkResult {
    const auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    return callee && is_tritons(callee) ? adapt_call(call, callee) : success();
  });
  if (result.wasInterrupted()) {
    return failure();
  }
  for (func::FuncOp function : llvm::make_early_inc_range(module.getOps<func::FuncOp>())) {
    if (is_tritons(function) && function.symbolKnownUseEmpty(module)) {
      function.erase();
    }
  }
  return success();
}

LogicalResult remove_prints(ModuleOp module) {
  module.walk([](Operation* op) {
    auto debug = dyn_cast<hivm::DebugOp>(op);
    if (isa<hfusion::PrintOp>(op) || (debug && !debug.isAssert())) {
      op->erase();
    }
  });
  return success();
}

}  // namespace limn::ir
