// Each half is a copy of the kernel without what only the other needs. Both keep the same order and
// the same control flow around each exchange, so one pair of flags serves all exchanges.

#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/UB/IR/UBOps.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include <bitset>

#include "kernel_attributes.h"
#include "launch/library.h"
#include "passes.h"
#include "split_plan.h"
#include "value_flow.h"
#include "versions.h"

namespace limn::ir {
namespace {

using namespace mlir;

struct Exchange {
  uint64_t flag = 0;
  uint64_t first_slot = 0;  // Of the crossings' workspaces.
};

class HalfBuilder {
 public:
  HalfBuilder(func::FuncOp whole, const SplitPlan& plan, Core core, Exchange exchange)
      : whole_(whole), plan_(plan), core_(core), exchange_(exchange), builder_(whole) {}

  void build() {
    auto half = cast<func::FuncOp>(builder_.clone(*whole_, copies_));
    const bool is_cube = core_ == Core::cube;
    half.setName((whole_.getName() + (is_cube ? cube_suffix : vector_suffix)).str());
    half->setAttr(function_core_key,
                  builder_.getAttr<hivm::FunctionCoreAttr>(is_cube ? hivm::FunctionCore::AIC
                                                                   : hivm::FunctionCore::AIV));
    half->setAttr("hivm.part_of_mix", builder_.getUnitAttr());
    for (const auto [index, value] : llvm::enumerate(plan_.crossings())) {
      add_crossing(value, exchange_.first_slot + index);
    }
    for (Operation* write : plan_.shared_writes()) {
      guard(write);
    }
    remove_others();
    remove_unused_carried_values(half);
  }

 private:
  // The pipes are those that the data leaves and enters by.
  template <typename FlagOp>
  void add_flag(Location place, Core setter) {
    const hivm::Pipe from = setter == Core::cube ? hivm::Pipe::PIPE_FIX : hivm::Pipe::PIPE_MTE3;
    builder_.create<FlagOp>(place, core_type_of(core_), from, hivm::Pipe::PIPE_MTE2, exchange_.flag,
                            Value());
  }

  void signal(Location place) { add_flag<hivm::SyncBlockSetOp>(place, core_); }
  void await(Location place) { add_flag<hivm::SyncBlockWaitOp>(place, other_than(core_)); }

  void send(Value value, Value workspace) {
    const Location place = value.getLoc();
    if (!isa<TensorType>(value.getType())) {
      builder_.create<memref::StoreOp>(place, value, workspace);
    } else if (core_ == Core::cube) {
      builder_.create<hivm::FixpipeOp>(place, Type(), value, workspace, /*enable_nz2nd=*/true,
                                       hivm::DmaModeAttr(), hivm::NarrowingAttr());
    } else {
      builder_.create<hivm::StoreOp>(place, Type(), value, workspace, hivm::AtomicKindAttr());
    }
  }

  Value receive(Type type, Value workspace) {
    const Location place = workspace.getLoc();
    if (!isa<TensorType>(type)) {
      return builder_.create<memref::LoadOp>(place, workspace);
    }
    const Value own =
        builder_.create<memref::AllocOp>(place, cast<MemRefType>(workspace.getType()));
    builder_.create<hivm::LoadOp>(place, Type(), workspace, own, BoolAttr(), BoolAttr());
    return make_own_tensor(builder_, place, own);
  }

  // The sender waits for the answer, or a loop's next turn could write over the value.
  void add_crossing(Value original, uint64_t slot) {
    Value value = copies_.lookup(original);
    const Location place = value.getLoc();
    const auto tensor = dyn_cast<TensorType>(value.getType());
    const auto type = tensor ? MemRefType::get(tensor.getShape(), tensor.getElementType())
                             : MemRefType::get({}, value.getType());
    builder_.setInsertionPointAfterValue(value);
    const Value workspace = builder_.create<memref_ext::AllocWorkspaceOp>(
        place, type, builder_.getI64IntegerAttr(slot));
    if (owner_of(original) == core_) {
      send(value, workspace);
      signal(place);
      await(place);
    } else {
      await(place);
      value.replaceAllUsesWith(receive(value.getType(), workspace));
      signal(place);
    }
  }

  // The write happens when the other core has got there, and before that goes on.
  void guard(Operation* original) {
    Operation* write = copies_.lookup(original);
    builder_.setInsertionPoint(write);
    if (core_of(original) == core_) {
      await(write->getLoc());
      builder_.setInsertionPointAfter(write);
      signal(write->getLoc());
    } else {
      signal(write->getLoc());
      await(write->getLoc());
    }
  }

  // Control flow may still carry a removed value, though nothing uses it at the other end.
  void remove_others() {
    SmallVector<Operation*> others;
    for_each_statement(whole_, [&](Operation* op) {
      if (!plan_.keeps(core_, op) && !ends_block(op)) {
        others.push_back(copies_.lookup(op));
      }
    });
    for (Operation* op : llvm::reverse(others)) {
      builder_.setInsertionPoint(op);
      for (Value result : op->getResults()) {
        if (!result.use_empty()) {
          result.replaceAllUsesWith(builder_.create<ub::PoisonOp>(op->getLoc(), result.getType()));
        }
      }
      op->erase();
    }
  }

  static void remove_unused_carried_values(func::FuncOp half) {
    MLIRContext* context = half.getContext();
    RewritePatternSet patterns(context);
    scf::ForOp::getCanonicalizationPatterns(patterns, context);
    scf::IfOp::getCanonicalizationPatterns(patterns, context);
    scf::WhileOp::getCanonicalizationPatterns(patterns, context);
    (void)applyPatternsAndFoldGreedily(half, std::move(patterns));
  }

  func::FuncOp whole_;
  const SplitPlan& plan_;
  Core core_;
  Exchange exchange_;
  OpBuilder builder_;
  IRMapping copies_;
};

std::optional<uint64_t> find_free_flag(func::FuncOp function) {
  std::bitset<launch::flag_count> used;
  function.walk([&](Operation* op) {
    if (isa<hivm::SyncBlockSetOp, hivm::SyncBlockWaitOp>(op)) {
      used.set(op->getAttrOfType<IntegerAttr>("flag").getInt());
    }
  });
  for (uint64_t flag = 0; flag < used.size(); ++flag) {
    if (!used[flag]) {
      return flag;
    }
  }
  return std::nullopt;
}

LogicalResult check_names(func::FuncOp function) {
  auto module = function->getParentOfType<ModuleOp>();
  if (!function.symbolKnownUseEmpty(module)) {
    return function.emitError("a mixed kernel cannot be split while something calls it");
  }
  for (const StringRef suffix : {cube_suffix, vector_suffix}) {
    if (Operation* taken = module.lookupSymbol((function.getName() + suffix).str())) {
      return taken->emitError("this has the name that a half of @")
             << function.getName() << " needs";
    }
  }
  return success();
}

LogicalResult split_kernel(func::FuncOp function, uint64_t& next_slot) {
  if (failed(check_names(function))) {
    return failure();
  }
  function.walk([&](Operation* op) {
    if (auto debug = dyn_cast<hivm::DebugOp>(op)) {
      debug.setTcoretype(core_type_of(infer_core(debug)));
    } else if (auto workspace = dyn_cast<memref_ext::AllocWorkspaceOp>(op)) {
      workspace.setSlot(workspace.getSlot() ? *workspace.getSlot() : next_slot++);
    }
  });
  const std::optional<SplitPlan> plan = SplitPlan::of(function);
  if (!plan) {
    return failure();
  }
  const std::optional<uint64_t> flag = find_free_flag(function);
  if (!flag && !(plan->crossings().empty() && plan->shared_writes().empty())) {
    return function.emitError("the kernel uses all flags, and its halves need one to pass values");
  }
  for (const Core core : {Core::cube, Core::vector}) {
    HalfBuilder(function, *plan, core, {.flag = flag.value_or(0), .first_slot = next_slot}).build();
  }
  next_slot += plan->crossings().size();
  function.erase();
  return success();
}

}  // namespace

LogicalResult split_mix_kernel(ModuleOp module) {
  uint64_t next_slot = 0;
  module.walk([&](memref_ext::AllocWorkspaceOp op) {
    next_slot = op.getSlot() ? std::max(next_slot, *op.getSlot() + 1) : next_slot;
  });
  for (func::FuncOp function : llvm::to_vector(module.getOps<func::FuncOp>())) {
    const bool is_mixed =
        !function.isDeclaration() && cores_of(function) == hivm::FunctionCore::MIX;
    if (is_mixed && failed(split_kernel(function, next_slot))) {
      return failure();
    }
  }
  return success();
}

}  // namespace limn::ir
