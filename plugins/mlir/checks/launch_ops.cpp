// What a launch changes in a kernel while that still has its tensors.

#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include "checks/hooks.h"
#include "dialects.h"
#include "source_place.h"
#include "value_flow.h"
#include "versions.h"

namespace limn::ir {
namespace {

using namespace mlir;

// Returns null if the op is no atomic.
Value target_of_atomic(Operation* op) {
  auto store = dyn_cast<hivm::StoreOp>(op);
  if ((store && store.getAtomicKind().value_or(hivm::AtomicKind::NONE) != hivm::AtomicKind::NONE) ||
      isa<hfusion::AtomicRmwOp, hfusion::AtomicStoreOp, hfusion::AtomicXchgOp, memref::AtomicRMWOp>(
          op)) {
    return op->getOperand(1);
  }
  if (isa<linalg::GenericOp>(op) && op->hasAttr("GenericAtomicRMW")) {
    return op->getOperands().back();
  }
  return isa<memref::GenericAtomicRMWOp>(op) ? op->getOperand(0) : Value();
}

// The adapter gets an atomic's result by a copy just before it, of the block without its mask. A
// load of the kernel's own has another line.
Operation* find_copy_of_old_values(Operation* atomic, Value target, StringRef own_file) {
  Operation* before = atomic->getPrevNode();
  while (isa_and_present<bufferization::ToTensorOp, ToBufferOp, arith::ConstantOp,
                         memref::SubViewOp, tensor::ExtractSliceOp>(before)) {
    before = before->getPrevNode();
  }
  if (!isa_and_present<memref::CopyOp, memref::LoadOp>(before)) {
    return nullptr;
  }
  const Value source = before->getOperand(0);
  auto part = target.getDefiningOp<memref::SubViewOp>();
  const SourcePlace place = source_place_of(before->getLoc());
  const bool is_same_line =
      place.file == own_file || place.line == source_place_of(atomic->getLoc()).line;
  return is_same_line && (source == target || (part && source == part.getSource())) ? before
                                                                                    : nullptr;
}

bool has_lasting_effect(Operation* loop, bool keeps_prints) {
  const WalkResult result = loop->walk([&](Operation* op) {
    auto debug = dyn_cast<hivm::DebugOp>(op);
    const bool lasts = debug ? keeps_prints || debug.isAssert()
                             : isa<hivm::SyncBlockSetOp, hivm::SyncBlockWaitOp>(op);
    return lasts ? WalkResult::interrupt() : WalkResult::advance();
  });
  return result.wasInterrupted() || llvm::any_of(accesses_of(loop), [](const BufferAccess& each) {
           return each.writes && !is_local(each.buffer);
         });
}

void tell_place(Hooks& hooks, Operation* before, Location location) {
  ArithmeticBuilder builder(before);
  builder.setLoc(location);
  hooks.call(builder, launch::hook::at_place, hooks.site(builder));
}

// The runtime gives the base of a memref without axes, which no op but a cast can make.
Value make_memref_at(Hooks& hooks, hivm::PointerCastOp op) {
  ArithmeticBuilder builder(op);
  const MemRefType type = op.getType();
  const Type pointer = LLVM::LLVMPointerType::get(op.getContext());
  const Value bits = hooks.call(builder, launch::hook::pointer_to, op.getAddress(), true);
  const Value base = builder.add<LLVM::IntToPtrOp>(pointer, bits);
  Value fields = builder.add<LLVM::ZeroOp>(
      LLVM::LLVMStructType::getLiteral(op.getContext(), {pointer, pointer, bits.getType()}));
  fields = builder.add<LLVM::InsertValueOp>(fields, base, ArrayRef<int64_t>{1});
  const auto element =
      MemRefType::get({}, type.getElementType(), AffineMap(), type.getMemorySpace());
  const Value first = builder.create<UnrealizedConversionCastOp>(element, fields).getResult(0);
  const OpFoldResult length = type.hasStaticShape() || op.getSizes().empty()
                                  ? OpFoldResult(builder.getIndexAttr(type.getDimSize(0)))
                                  : op.getSizes()[0];
  return builder.add<memref::ReinterpretCastOp>(type, first, builder.getIndexAttr(0), length,
                                                OpFoldResult(builder.getIndexAttr(1)));
}

void note_writes(launch::CompiledKernel& kernel, func::FuncOp function) {
  for (const BufferAccess& each : accesses_of(function)) {
    const auto argument = dyn_cast<BlockArgument>(each.buffer);
    if (each.writes && argument && argument.getOwner() == &function.front()) {
      kernel.parameters[argument.getArgNumber()].is_written = true;
    }
    kernel.writes_by_address |= each.writes && each.buffer.getDefiningOp<hivm::PointerCastOp>();
  }
}

void replace_by(Operation* op, Value result) {
  op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

void add_launch_op(Hooks& hooks, Operation* op) {
  ArithmeticBuilder builder(op);
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    tell_place(hooks, &loop.getBeforeBody()->front(), op->getLoc());
  } else if (isa<hivm::SyncBlockWaitOp, hivm::DebugOp>(op)) {
    tell_place(hooks, op, op->getLoc());
  } else if (auto barrier = dyn_cast<hivm::SyncBlockOp>(op)) {
    if (barrier.getMode() != hivm::BarrierMode::ALL_SUB_VECTOR) {
      hooks.call(builder, launch::hook::barrier, hooks.site(builder));
    }
    op->erase();
  } else if (auto conversion = dyn_cast<hivm::PointerCastOp>(op)) {
    replace_by(op, make_memref_at(hooks, conversion));
  } else if (isa<memref::ExtractAlignedPointerAsIndexOp>(op)) {
    const Value base = builder.clone(*op)->getResult(0);
    replace_by(op, builder.from_bits(hooks.call(builder, launch::hook::address_of, base, true),
                                     base.getType()));
  } else if (auto room = dyn_cast<memref::AllocaOp>(op)) {
    replace_by(op, builder.add<memref::AllocOp>(room.getType(), room.getDynamicSizes(),
                                                room.getSymbolOperands()));
  } else if (isa<memref::AllocOp>(op)) {
    op->setAttr(load_buffer_key, builder.getUnitAttr());
  }
}

}  // namespace

bool find_waits(Hooks& hooks) {
  bool has_barrier = false;
  bool may_spin = false;
  hooks.module().walk([&](Operation* op) {
    has_barrier = has_barrier || isa<hivm::SyncBlockOp>(op);
    if (const Value target = target_of_atomic(op)) {
      may_spin = may_spin || op->getParentOfType<scf::WhileOp>();
      if (Operation* copy = find_copy_of_old_values(op, target, hooks.request().path)) {
        copy->setLoc(as_atomic(copy->getLoc()));
      }
      op->setLoc(as_atomic(op->getLoc()));
    }
  });
  return has_barrier || may_spin;
}

void keep_idle_loops(Hooks& hooks) {
  hooks.module().walk([&](scf::WhileOp loop) {
    if (!has_lasting_effect(loop, hooks.request().prints)) {
      tell_place(hooks, &loop.getBeforeBody()->front(), loop.getLoc());
    }
  });
}

LogicalResult add_launch_ops(Hooks& hooks) {
  for (func::FuncOp function : hooks.module().getOps<func::FuncOp>()) {
    if (function.isPublic()) {
      note_writes(hooks.kernel(), function);
    }
  }
  const WalkResult result = hooks.module().walk([&](Operation* op) -> WalkResult {
    if (isa<hivm::SyncBlockOp>(op) &&
        op->getParentOfType<func::FuncOp>()->hasAttr("hivm.part_of_mix")) {
      return op->emitError("a kernel that waits for all programs must not be split yet");
    }
    add_launch_op(hooks, op);
    return success();
  });
  return failure(result.wasInterrupted());
}

}  // namespace limn::ir
