#include "value_flow.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include "dialects.h"
#include "versions.h"

namespace limn::ir {
namespace {

using namespace mlir;

// The values at which `sources` ends.
SetVector<Value> follow(Value start, function_ref<SmallVector<Value>(Value)> sources) {
  SetVector<Value> ends;
  SetVector<Value> seen;
  seen.insert(start);
  for (size_t next = 0; next < seen.size(); ++next) {
    const SmallVector<Value> own = sources(seen[next]);
    if (own.empty()) {
      ends.insert(seen[next]);
    }
    seen.insert(own.begin(), own.end());
  }
  return ends;
}

SmallVector<Value> viewed_by(Value memref) {
  if (auto view = memref.getDefiningOp<ViewLikeOpInterface>()) {
    return {view.getViewSource()};
  }
  Operation* maker = memref.getDefiningOp();
  if (maker == nullptr || is_control_flow(maker)) {
    return carried_by(memref);
  }
  // Any other op may pass on any memref that it, or an op within it, is given.
  SmallVector<Value> given;
  maker->walk([&](Operation* each) {
    llvm::copy_if(each->getOperands(), std::back_inserter(given),
                  [](Value operand) { return isa<BaseMemRefType>(operand.getType()); });
  });
  return given;
}

void add_accesses(Value value, bool writes, SmallVector<BufferAccess>& accesses) {
  if (value && isa<BaseMemRefType>(value.getType())) {
    for (const Value buffer : buffers_of(value)) {
      accesses.push_back({buffer, writes});
    }
  }
}

}  // namespace

bool is_control_flow(Operation* op) {
  return isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op);
}

void for_each_statement(Operation* function, function_ref<void(Operation*)> visit) {
  function->getRegion(0).walk<WalkOrder::PreOrder>([&](Operation* op) {
    visit(op);
    return is_control_flow(op) ? WalkResult::advance() : WalkResult::skip();
  });
}

SmallVector<Value> controls_of(Operation* control_flow) {
  if (auto loop = dyn_cast<scf::ForOp>(control_flow)) {
    return {loop.getLowerBound(), loop.getUpperBound(), loop.getStep()};
  }
  if (auto loop = dyn_cast<scf::WhileOp>(control_flow)) {
    return {loop.getConditionOp().getCondition()};
  }
  return {cast<scf::IfOp>(control_flow).getCondition()};
}

SmallVector<Value> carried_by(Value value) {
  const auto argument = dyn_cast<BlockArgument>(value);
  Operation* owner = argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  size_t index = argument ? argument.getArgNumber() : cast<OpResult>(value).getResultNumber();
  if (auto loop = dyn_cast<scf::ForOp>(owner); loop && value != loop.getInductionVar()) {
    index -= argument ? 1 : 0;
    return {loop.getInitArgs()[index], loop.getYieldedValues()[index]};
  }
  if (auto branch = dyn_cast<scf::IfOp>(owner)) {
    return {branch.thenYield().getOperand(index), branch.elseYield().getOperand(index)};
  }
  if (auto loop = dyn_cast<scf::WhileOp>(owner)) {
    if (argument && argument.getOwner() == loop.getBeforeBody()) {
      return {loop.getInits()[index], loop.getYieldOp().getOperand(index)};
    }
    return {loop.getConditionOp().getArgs()[index]};
  }
  return {};
}

SetVector<Value> makers_of(Value value) {
  return follow(value, carried_by);
}

SetVector<Value> buffers_of(Value memref) {
  return follow(memref, viewed_by);
}

bool is_local(Value buffer) {
  return isa_and_present<memref::AllocOp, memref::AllocaOp, ToBufferOp>(buffer.getDefiningOp());
}

SmallVector<BufferAccess> accesses_of(Operation* op) {
  SmallVector<BufferAccess> accesses;
  op->walk([&](Operation* each) {
    if (auto with_effects = dyn_cast<MemoryEffectOpInterface>(each)) {
      SmallVector<MemoryEffects::EffectInstance> effects;
      with_effects.getEffects(effects);
      for (const MemoryEffects::EffectInstance& effect : effects) {
        if (isa<MemoryEffects::Read, MemoryEffects::Write>(effect.getEffect())) {
          add_accesses(effect.getValue(), isa<MemoryEffects::Write>(effect.getEffect()), accesses);
        }
      }
    } else if (each->getNumRegions() == 0 && !isa<annotation::MarkOp>(each)) {
      for (const Value operand : each->getOperands()) {
        add_accesses(operand, /*writes=*/!isa<hivm::DebugOp>(each), accesses);
      }
    }
  });
  return accesses;
}

}  // namespace limn::ir
