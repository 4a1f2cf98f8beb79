#include <mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Bufferization/Pipelines/Passes.h>
#include <mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h>
#include <mlir/Dialect/Bufferization/Transforms/Passes.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Linalg/Passes.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Tensor/Transforms/Transforms.h>
#include <mlir/Dialect/UB/IR/UBOps.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>
#include <mlir/Transforms/Passes.h>

#include "divisions.h"
#include "passes.h"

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

// Bufferization knows neither those two nor `tensor.concat`.
LogicalResult decompose(ModuleOp module) {
  module.walk([](linalg::SoftmaxOp op) { decompose_softmax(op); });
  module.walk([](ub::PoisonOp op) { replace_poison(op); });
  RewritePatternSet patterns(module.getContext());
  tensor::populateDecomposeTensorConcatPatterns(patterns);
  (void)applyPatternsAndFoldGreedily(module, std::move(patterns));
  return success();
}

// The lanes that a mask leaves out are often 0.
LogicalResult guard_divisions(ModuleOp module) {
  module.walk([](Operation* op) {
    if (divides_integers(op) && isa<linalg::GenericOp>(op->getParentOp())) {
      replace_zero_divisor(op);
    }
  });
  return success();
}

}  // namespace

void add_lowering_to_loops(OpPassManager& passes) {
  passes.addPass(make_pass(remove_address_spaces));
  passes.addPass(createCanonicalizerPass());
  passes.addPass(make_pass(decompose));
  passes.addPass(createConvertElementwiseToLinalgPass());
  passes.addPass(make_pass(guard_divisions));
  bufferization::OneShotBufferizationOptions options;
  options.allowReturnAllocsFromLoops = true;
  passes.addPass(bufferization::createOneShotBufferizePass(options));
  passes.addPass(createConvertLinalgToLoopsPass());
  bufferization::buildBufferDeallocationPipeline(passes, {});
  passes.addPass(createBufferizationToMemRefPass());
}

}  // namespace limn::ir
