// What the data ops compute, without the device's memories, layouts and pipes.

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/IR/ImplicitLocOpBuilder.h>
#include <mlir/IR/TypeUtilities.h>

#include "passes.h"
#include "versions.h"

namespace limn::ir {
namespace {

using namespace mlir;

bool is_tensor_value(Value value) {
  return isa<TensorType>(value.getType());
}

int64_t rank_of(Value array) {
  return cast<ShapedType>(array.getType()).getRank();
}

// The array as an op has left it.
Value written_by(Operation* op, Value target) {
  return is_tensor_value(target) ? op->getResult(0) : target;
}

// An attribute that is not known may change the result, as a transposition or an activation does.
LogicalResult check_attributes(Operation* op) {
  for (const NamedAttribute attribute : op->getAttrs()) {
    if (!llvm::is_contained(op->getName().getAttributeNames(), attribute.getName())) {
      return op->emitOpError("has the attribute ")
             << attribute.getName() << ", which Limn does not know";
    }
  }
  return success();
}

template <typename OnFloats, typename OnIntegers>
Value add_either(OpBuilder& builder, Location place, ValueRange pair) {
  if (isa<FloatType>(pair[0].getType())) {
    return builder.create<OnFloats>(place, pair[0], pair[1]);
  }
  return builder.create<OnIntegers>(place, pair[0], pair[1]);
}

Value combine(hivm::AtomicKind kind, OpBuilder& builder, Location place, ValueRange pair) {
  switch (kind) {
    case hivm::AtomicKind::ADD:
      return add_either<arith::AddFOp, arith::AddIOp>(builder, place, pair);
    case hivm::AtomicKind::MAX:
      return add_either<arith::MaximumFOp, arith::MaxSIOp>(builder, place, pair);
    case hivm::AtomicKind::MIN:
      return add_either<arith::MinimumFOp, arith::MinSIOp>(builder, place, pair);
    case hivm::AtomicKind::UMAX:
      return builder.create<arith::MaxUIOp>(place, pair[0], pair[1]);
    case hivm::AtomicKind::UMIN:
      return builder.create<arith::MinUIOp>(place, pair[0], pair[1]);
    case hivm::AtomicKind::AND:
      return builder.create<arith::AndIOp>(place, pair[0], pair[1]);
    case hivm::AtomicKind::OR:
      return builder.create<arith::OrIOp>(place, pair[0], pair[1]);
    case hivm::AtomicKind::XOR:
      return builder.create<arith::XOrIOp>(place, pair[0], pair[1]);
    case hivm::AtomicKind::NONE:
      break;
  }
  return pair[0];
}

class ReferenceWriter {
 public:
  explicit ReferenceWriter(ModuleOp module)
      : module_(module), symbols_(module), builder_(module.getLoc(), module.getContext()) {}

  LogicalResult replace(Operation* op) {
    builder_.setInsertionPoint(op);
    builder_.setLoc(op->getLoc());
    if (isa<hivm::SetFlagOp, hivm::WaitFlagOp, hivm::PipeBarrierOp, annotation::MarkOp,
            memref::DeallocOp>(op) ||
        llvm::is_contained({"gpu.barrier", "llvm.intr.assume"}, op->getName().getStringRef())) {
      op->erase();
      return success();
    }
    if (auto workspace = dyn_cast<memref_ext::AllocWorkspaceOp>(op)) {
      return finish(op, add_workspace(workspace));
    }
    if (auto update = dyn_cast<memref::GenericAtomicRMWOp>(op)) {
      return finish(op, add_update(update));
    }
    if (auto update = dyn_cast<memref::AtomicRMWOp>(op)) {
      return finish(op, add_update(update));
    }
    if (isa<hfusion::AtomicRmwOp, hfusion::AtomicStoreOp, hfusion::AtomicXchgOp>(op)) {
      const auto word = op->getAttrOfType<hfusion::AtomicKindAttr>("atomic_kind");
      const auto kind =
          hivm::symbolizeAtomicKind(word && word.getWord() != "xchg" ? word.getWord() : "none");
      return kind ? finish(op, add_atomic(op, *kind)) : op->emitOpError("is an unknown atomic");
    }
    const bool moves = isa<hivm::LoadOp, hivm::StoreOp, hivm::Nz2NdOp, hivm::FixpipeOp>(op);
    if (!moves && !isa<hivm::MmadOp, hivm::BatchMmadOp>(op)) {
      return success();
    }
    if (failed(check_attributes(op))) {
      return failure();
    }
    if (auto store = dyn_cast<hivm::StoreOp>(op); store && store.getAtomicKind()) {
      return finish(op, add_atomic(op, *store.getAtomicKind()));
    }
    if (moves) {
      return finish(op, add_move(op->getOperand(0), op->getOperand(1)));
    }
    return finish(op, isa<hivm::MmadOp>(op)
                          ? add_product<linalg::MatmulOp>(cast<hivm::MmadOp>(op), 2)
                          : add_product<linalg::BatchMatmulOp>(cast<hivm::BatchMmadOp>(op), 3));
  }

 private:
  static LogicalResult finish(Operation* op, Value result) {
    if (!result) {
      return failure();
    }
    if (op->getNumResults() != 0) {
      op->getResult(0).replaceAllUsesWith(result);
    }
    op->erase();
    return success();
  }

  Value refuse_blocks() {
    builder_.emitError("a matrix in the cube core's block layout has no meaning on a CPU; use the ")
        << "IR from before the layouts are chosen";
    return {};
  }

  // Programs run one after another, so they can all have the same memory.
  Value add_workspace(memref_ext::AllocWorkspaceOp op) {
    return builder_.create<memref::GetGlobalOp>(op.getType(), global_for(op).getName()).getResult();
  }

  memref::GlobalOp global_for(memref_ext::AllocWorkspaceOp op) {
    memref::GlobalOp unshared;
    memref::GlobalOp& global = op.getSlot() ? workspaces_[*op.getSlot()] : unshared;
    if (!global) {
      OpBuilder top(module_.getBodyRegion());
      global = top.create<memref::GlobalOp>(op.getLoc(), "_workspace", top.getStringAttr("private"),
                                            op.getType(), top.getUnitAttr(), /*constant=*/false,
                                            IntegerAttr());
      symbols_.insert(global);
    }
    return global;
  }

  Value add_move(Value source, Value target) {
    if (rank_of(source) != rank_of(target)) {
      return refuse_blocks();
    }
    const Type element = getElementTypeOrSelf(target);
    if (!is_tensor_value(source)) {
      builder_.create<linalg::CopyOp>(source, target);
      return target;
    }
    if (getElementTypeOrSelf(source) != element) {
      const Value converted = builder_.create<tensor::EmptyOp>(
          tensor::getMixedSizes(builder_, builder_.getLoc(), source), element);
      source = builder_.create<linalg::CopyOp>(source, converted).getResult(0);
    }
    if (is_tensor_value(target)) {
      return builder_.createOrFold<tensor::CastOp>(target.getType(), source);
    }
    builder_.create<bufferization::MaterializeInDestinationOp>(Type(), source, target,
                                                               /*restrict=*/false,
                                                               /*writable=*/true);
    return target;
  }

  // Programs and cores run one at a time, so a plain update is atomic.
  Value add_atomic(Operation* op, hivm::AtomicKind kind) {
    Value source = op->getOperand(0);
    const Value target = op->getOperand(1);
    const int64_t rank = rank_of(target);
    if (rank_of(source) != rank) {
      return refuse_blocks();
    }
    if (auto tensor = dyn_cast<TensorType>(source.getType()); tensor && !is_tensor_value(target)) {
      source = builder_.create<ToBufferOp>(
          bufferization::getMemRefTypeWithFullyDynamicLayout(tensor), source, /*read_only=*/true);
    }
    const auto body = [&](OpBuilder& inner, Location place, ValueRange pair) {
      inner.create<linalg::YieldOp>(place, combine(kind, inner, place, pair));
    };
    const AffineMap same = builder_.getMultiDimIdentityMap(rank);
    const SmallVector<utils::IteratorType> loops(rank, utils::IteratorType::parallel);
    return written_by(builder_.create<linalg::GenericOp>(op->getResultTypes(), source, target,
                                                         ArrayRef{same, same}, loops, body),
                      target);
  }

  // Its result is the old value.
  Value add_update(memref::AtomicRMWOp op) {
    const Value old = builder_.createOrFold<memref::LoadOp>(op.getMemref(), op.getIndices());
    const Value updated =
        op.getKind() == arith::AtomicRMWKind::assign
            ? op.getValue()
            : arith::getReductionOp(op.getKind(), builder_, op.getLoc(), old, op.getValue());
    if (updated) {
      builder_.create<memref::StoreOp>(updated, op.getMemref(), op.getIndices());
    }
    return updated ? old : Value();
  }

  // The pass that frees buffers refuses this op's region. Its result is the new value.
  Value add_update(memref::GenericAtomicRMWOp op) {
    Block& body = op.body().front();
    IRMapping copies;
    copies.map(op.getCurrentValue(),
               builder_.createOrFold<memref::LoadOp>(op.getMemref(), op.getIndices()));
    for (Operation& each : body.without_terminator()) {
      builder_.clone(each, copies);
    }
    const Value updated = copies.lookupOrDefault(body.back().getOperand(0));
    builder_.create<memref::StoreOp>(updated, op.getMemref(), op.getIndices());
    return updated;
  }

  Value clear_if(Value condition, Value array) {
    const auto clear = [&](OpBuilder& inner, Location place) {
      const Value zero =
          inner.create<arith::ConstantOp>(place, inner.getZeroAttr(getElementTypeOrSelf(array)));
      inner.create<scf::YieldOp>(place,
                                 inner.create<linalg::FillOp>(place, zero, array).getResults());
    };
    const auto leave = [&](OpBuilder& inner, Location place) {
      inner.create<scf::YieldOp>(place, is_tensor_value(array) ? ValueRange(array) : ValueRange());
    };
    return written_by(builder_.create<scf::IfOp>(condition, clear, leave), array);
  }

  struct Corner {
    SmallVector<OpFoldResult> offsets;
    SmallVector<OpFoldResult> sizes;
    SmallVector<OpFoldResult> strides;
  };

  Corner corner_of(Value array, Value rows, Value columns) {
    const size_t rank = rank_of(array);
    Corner corner{.offsets = SmallVector<OpFoldResult>(rank, builder_.getIndexAttr(0)),
                  .strides = SmallVector<OpFoldResult>(rank, builder_.getIndexAttr(1))};
    if (rank > 2) {
      corner.sizes.push_back(linalg::createFoldedDimOp(builder_, builder_.getLoc(), array, 0));
    }
    corner.sizes.append({getAsOpFoldResult(rows), getAsOpFoldResult(columns)});
    return corner;
  }

  Value cut(Value array, const Corner& corner) {
    return is_tensor_value(array) ? builder_.createOrFold<tensor::ExtractSliceOp>(
                                        array, corner.offsets, corner.sizes, corner.strides)
                                  : builder_.createOrFold<memref::SubViewOp>(
                                        array, corner.offsets, corner.sizes, corner.strides);
  }

  template <typename Matmul, typename Product>
  Value add_product(Product op, int64_t rank) {
    if (rank_of(op.getA()) != rank || rank_of(op.getB()) != rank || rank_of(op.getC()) != rank) {
      return refuse_blocks();
    }
    const Value a = cut(op.getA(), corner_of(op.getA(), op.getM(), op.getK()));
    const Value b = cut(op.getB(), corner_of(op.getB(), op.getK(), op.getN()));
    const Value whole = clear_if(op.getClears(), op.getC());
    const Corner corner = corner_of(whole, op.getM(), op.getN());
    const Value c = cut(whole, corner);
    const Value sum = written_by(builder_.create<Matmul>(ValueRange{a, b}, ValueRange{c}), c);
    return is_tensor_value(whole) ? builder_.createOrFold<tensor::InsertSliceOp>(
                                        sum, whole, corner.offsets, corner.sizes, corner.strides)
                                  : whole;
  }

  ModuleOp module_;
  SymbolTable symbols_;
  ImplicitLocOpBuilder builder_;
  DenseMap<uint64_t, memref::GlobalOp> workspaces_;
};

}  // namespace

LogicalResult convert_hivm_to_linalg(ModuleOp module) {
  ReferenceWriter writer(module);
  const WalkResult result =
      module.walk([&](Operation* op) -> WalkResult { return writer.replace(op); });
  return failure(result.wasInterrupted());
}

}  // namespace limn::ir
