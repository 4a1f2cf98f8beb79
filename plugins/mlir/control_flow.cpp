// The split and the freeing of buffers know `scf.for`, `scf.if` and `scf.while`.

#include <mlir/Conversion/AffineToStandard/AffineToStandard.h>
#include <mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include "passes.h"
#include "versions.h"

namespace limn::ir {
namespace {

using namespace mlir;

// Each case becomes a branch, whose other side holds the later cases.
void replace_switch(scf::IndexSwitchOp op) {
  OpBuilder builder(op);
  const Location place = op.getLoc();
  Region& rest = op.getDefaultRegion();
  for (size_t index = op.getNumCases(); index-- > 0;) {
    auto* block = new Block();
    builder.setInsertionPointToStart(block);
    const Value wanted = builder.create<arith::ConstantIndexOp>(place, op.getCases()[index]);
    auto branch = builder.create<scf::IfOp>(
        place, op.getResultTypes(),
        builder.create<arith::CmpIOp>(place, arith::CmpIPredicate::eq, op.getArg(), wanted),
        /*addThenBlock=*/false, /*addElseBlock=*/false);
    builder.create<scf::YieldOp>(place, branch.getResults());
    branch.getThenRegion().takeBody(op.getCaseRegions()[index]);
    branch.getElseRegion().takeBody(rest);
    rest.push_back(block);
  }
  builder.setInsertionPoint(op);
  auto whole = builder.create<scf::ExecuteRegionOp>(place, op.getResultTypes());
  whole.getRegion().takeBody(rest);
  op->replaceAllUsesWith(whole);
  op.erase();
}

LogicalResult inline_regions(ModuleOp module) {
  module.walk([](scf::IndexSwitchOp op) { replace_switch(op); });
  SmallVector<Operation*> regions;
  module.walk([&](scf::ExecuteRegionOp op) { regions.push_back(op); });
  RewritePatternSet patterns(module.getContext());
  scf::ExecuteRegionOp::getCanonicalizationPatterns(patterns, module.getContext());
  GreedyRewriteConfig config;
  keep_to_existing_ops(config);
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
