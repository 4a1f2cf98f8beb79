#include <mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Bufferization/Pipelines/Passes.h>
#include <mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h>
#include <mlir/Dialect/Bufferization/Transforms/Passes.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Linalg/Passes.h>
#include <mlir/Dialect/Tensor/Transforms/Transforms.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>
#include <mlir/Transforms/Passes.h>

#include "passes.h"

namespace limn::ir {
namespace {

using namespace mlir;

// It is the one tensor op that bufferization does not know.
LogicalResult decompose_concatenations(ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  tensor::populateDecomposeTensorConcatPatterns(patterns);
  (void)applyPatternsAndFoldGreedily(module, std::move(patterns));
  return success();
}

// The lanes that a mask leaves out are often 0, and a CPU traps on them. They divide by 1 instead.
LogicalResult guard_divisions(ModuleOp module) {
  module.walk([](Operation* op) {
    const bool divides = isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
                             arith::FloorDivSIOp, arith::CeilDivSIOp, arith::CeilDivUIOp>(op);
    if (!divides || !isa<linalg::GenericOp>(op->getParentOp())) {
      return;
    }
    OpBuilder builder(op);
    const Value divisor = op->getOperand(1);
    const Value one =
        builder.create<arith::ConstantOp>(op->getLoc(), builder.getOneAttr(divisor.getType()));
    op->setOperand(1, builder.create<arith::MaxUIOp>(op->getLoc(), divisor, one));
  });
  return success();
}

}  // namespace

void add_lowering_to_loops(OpPassManager& passes) {
  passes.addPass(make_pass(remove_address_spaces));
  passes.addPass(createCanonicalizerPass());
  passes.addPass(make_pass(decompose_concatenations));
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
