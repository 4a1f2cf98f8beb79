#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Bufferization/Pipelines/Passes.h>
#include <mlir/Dialect/Bufferization/Transforms/Passes.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Linalg/Passes.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Tensor/Transforms/Transforms.h>
#include <mlir/Dialect/UB/IR/UBOps.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>
#include <mlir/Transforms/Passes.h>

#include "arithmetic_builder.h"
#include "passes.h"
#include "versions.h"

namespace limn::ir {
namespace {

using namespace mlir;

void decompose_softmax(linalg::SoftmaxOp op) {
  if (!op.hasPureTensorSemantics()) {
    return;
  }
  OpBuilder builder(op);
  if (const auto parts = op.decomposeOperation(builder); succeeded(parts)) {
    op->replaceAllUsesWith(*parts);
    op.erase();
  }
}

// It stands for what a branch carries and nothing reads.
void replace_poison(ub::PoisonOp op) {
  if (auto type = dyn_cast<RankedTensorType>(op.getType())) {
    OpBuilder builder(op);
    const Value zero = builder.create<arith::ConstantIndexOp>(op.getLoc(), 0);
    const SmallVector<Value> sizes(type.getNumDynamicDims(), zero);
    op->replaceAllUsesWith(builder.create<tensor::EmptyOp>(op.getLoc(), type, sizes));
    op.erase();
  }
}

// The cube core's accumulator has no 16-bit floats.
template <typename Product>
void multiply_in_f32(Product op) {
  const auto has_floats = [](Type type) { return isa<FloatType>(getElementTypeOrSelf(type)); };
  if (!op.hasPureTensorSemantics() || !has_16_bit_floats(op.getType(0)) ||
      !llvm::all_of(op.getOperandTypes(), has_floats)) {
    return;
  }
  ArithmeticBuilder builder(op);
  const Value start = builder.widen_to_f32(op.getOutputs()[0]);
  const Value sum = builder.create<Product>(op.getInputs(), ValueRange(start)).getResult(0);
  op.getResult(0).replaceAllUsesWith(builder.add<arith::TruncFOp>(op.getType(0), sum));
  op.erase();
}

LogicalResult widen_products(ModuleOp module) {
  module.walk([](linalg::MatmulOp op) { multiply_in_f32(op); });
  module.walk([](linalg::BatchMatmulOp op) { multiply_in_f32(op); });
  return success();
}

// Bufferization knows neither `linalg.softmax`, `ub.poison` nor `tensor.concat`.
LogicalResult decompose(ModuleOp module) {
  module.walk([](linalg::SoftmaxOp op) { decompose_softmax(op); });
  module.walk([](ub::PoisonOp op) { replace_poison(op); });
  RewritePatternSet patterns(module.getContext());
  tensor::populateDecomposeTensorConcatPatterns(patterns);
  (void)applyPatternsAndFoldGreedily(module, std::move(patterns));
  return success();
}

}  // namespace

void add_lowering_to_loops(OpPassManager& passes, bool guards_divisions) {
  passes.addPass(make_pass(remove_address_spaces));
  passes.addPass(make_pass(widen_products));
  passes.addPass(createCanonicalizerPass());
  passes.addPass(make_pass(decompose));
  passes.addPass(createConvertElementwiseToLinalgPass());
  if (guards_divisions) {
    passes.addPass(make_pass(guard_divisions));
  }
  BufferizeOptions options;
  options.allowReturnAllocsFromLoops = true;
  passes.addPass(bufferization::createOneShotBufferizePass(options));
  passes.addPass(createConvertLinalgToLoopsPass());
  passes.addPass(make_pass(guard_conversions_and_shifts));
  bufferization::buildBufferDeallocationPipeline(passes, {});
  passes.addPass(make_bufferization_to_memref_pass());
}

}  // namespace limn::ir
