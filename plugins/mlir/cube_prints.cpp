// Only global memory and the vector core's buffer can be printed from. So what the cube core holds
// is copied out first: a product from its accumulator, and a product's input from L1.

#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

#include "passes.h"
#include "value_flow.h"
#include "versions.h"

namespace limn::ir {
namespace {

using namespace mlir;

bool is_product(Operation* op) {
  return isa_and_present<hivm::MmadOp, hivm::BatchMmadOp>(op);
}

bool is_in_accumulator(Value tensor) {
  return llvm::any_of(makers_of(tensor),
                      [](Value each) { return is_product(each.getDefiningOp()); });
}

bool is_factor(Value tensor) {
  constexpr unsigned factor_count = 2;
  return llvm::any_of(tensor.getUses(), [](OpOperand& use) {
    return is_product(use.getOwner()) && use.getOperandNumber() < factor_count;
  });
}

// Each tensor is copied once, right after it is made, for all its prints.
void print_copies(ModuleOp module, function_ref<bool(hivm::DebugOp)> needs_copy,
                  function_ref<Value(OpBuilder&, Location, TypedValue<RankedTensorType>)> copy) {
  DenseMap<Value, Value> copies;
  module.walk([&](hivm::DebugOp debug) {
    const auto tensor = dyn_cast<TypedValue<RankedTensorType>>(debug.getValue());
    if (!tensor || !tensor.getType().hasStaticShape() || !needs_copy(debug)) {
      return;
    }
    Value& own = copies[tensor];
    if (!own) {
      OpBuilder builder(debug);
      builder.setInsertionPointAfterValue(tensor);
      own = copy(builder, debug.getLoc(), tensor);
    }
    debug.getValueMutable().set(own);
  });
}

}  // namespace

LogicalResult inline_fixpipe(ModuleOp module) {
  print_copies(
      module, [](hivm::DebugOp debug) { return is_in_accumulator(debug.getValue()); },
      [](OpBuilder& builder, Location place, TypedValue<RankedTensorType> tensor) -> Value {
        const Value target = builder.create<tensor::EmptyOp>(place, tensor.getType(), ValueRange());
        return builder
            .create<hivm::FixpipeOp>(place, tensor.getType(), tensor, target, /*enable_nz2nd=*/true,
                                     hivm::DmaModeAttr(), hivm::NarrowingAttr())
            .getResult();
      });
  return success();
}

LogicalResult insert_nz2nd(ModuleOp module) {
  print_copies(
      module,
      [](hivm::DebugOp debug) {
        return debug.getTcoretype() != hivm::CoreType::VECTOR && is_factor(debug.getValue());
      },
      [](OpBuilder& builder, Location place, TypedValue<RankedTensorType> tensor) -> Value {
        const RankedTensorType type = tensor.getType();
        const Value memory = builder.create<memref_ext::AllocWorkspaceOp>(
            place, MemRefType::get(type.getShape(), type.getElementType()), IntegerAttr());
        const Value target = make_own_tensor(builder, place, memory);
        return builder.create<hivm::Nz2NdOp>(place, type, tensor, target).getResult();
      });
  return success();
}

}  // namespace limn::ir
