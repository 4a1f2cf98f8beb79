// The split and the freeing of buffers know `scf.for`, `scf.if` and `scf.while`.

#include <mlir/Conversion/AffineToStandard/AffineToStandard.h>
#include <mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include "passes.h"

namespace limn::ir {
namespace {

using namespace mlir;

LogicalResult inline_regions(ModuleOp module) {
  SmallVector<Operation*> regions;
  module.walk([&](scf::ExecuteRegionOp op) { regions.push_back(op); });
  RewritePatternSet patterns(module.getContext());
  scf::ExecuteRegionOp::getCanonicalizationPatterns(patterns, module.getContext());
  GreedyRewriteConfig config;
  config.strictMode = GreedyRewriteStrictness::ExistingOps;
  (void)applyOpPatternsAndFold(regions, std::move(patterns), config);
  return success();
}

}  // namespace

void add_structuring(OpPassManager& passes) {
  passes.addPass(createLowerAffinePass());
  passes.addPass(createLiftControlFlowToSCFPass());
  passes.addPass(make_pass(inline_regions));
}

}  // namespace limn::ir
