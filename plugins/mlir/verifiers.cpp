#include <mlir/IR/TypeUtilities.h>

#include "dialects.h"
#include "element_types.h"
#include "launch/library.h"

namespace limn {
namespace {

using namespace mlir;

LogicalResult verify_shown(Operation* op, Type type, bool is_assert) {
  const bool is_array = isa<RankedTensorType, MemRefType>(type);
  const Type element = is_array ? getElementTypeOrSelf(type) : type;
  if (!ir::element_type_of(element)) {
    return op->emitOpError("takes a scalar, a tensor or a memref of integers, f16, bf16, f32 or ")
           << "f64, not " << type;
  }
  if (is_assert && !element.isIntOrIndex()) {
    return op->emitOpError("asserts booleans or integers, not ") << type;
  }
  if (is_array && cast<ShapedType>(type).getRank() > launch::max_printed_rank) {
    return op->emitOpError("takes at most ") << launch::max_printed_rank << " dimensions";
  }
  return success();
}

LogicalResult verify_result(Operation* op, Type target) {
  const bool is_right = isa<TensorType>(target)
                            ? op->getNumResults() == 1 && op->getResult(0).getType() == target
                            : op->getNumResults() == 0;
  return is_right ? success()
                  : op->emitOpError(
                        "has a result of its target's type if that is a tensor, and "
                        "else none");
}

// The cube core keeps a matrix in blocks, as a memref of twice the rank.
bool is_in_blocks(Type type) {
  constexpr int64_t least_rank = 4;
  return isa<MemRefType>(type) && cast<MemRefType>(type).getMemorySpace() &&
         cast<MemRefType>(type).getRank() >= least_rank;
}

template <typename Move>
LogicalResult verify_move(Move op, bool may_convert) {
  const Type source = op.getSource().getType();
  const Type target = op.getTarget().getType();
  if (!is_in_blocks(source) && failed(verifyCompatibleShape(source, target))) {
    return op.emitOpError("copies between different shapes");
  }
  if (!may_convert && getElementTypeOrSelf(source) != getElementTypeOrSelf(target)) {
    return op.emitOpError("copies between different element types");
  }
  if (isa<MemRefType>(source) && isa<TensorType>(target)) {
    return op.emitOpError("copies a memref to a tensor");
  }
  return verify_result(op, target);
}

template <typename Product>
LogicalResult verify_product(Product op, int64_t rank) {
  for (const ShapedType type :
       {cast<ShapedType>(op.getA().getType()), cast<ShapedType>(op.getB().getType()),
        cast<ShapedType>(op.getC().getType())}) {
    if (type.getRank() != rank && !is_in_blocks(type)) {
      return op.emitOpError("takes matrices of rank ") << rank << ", not " << type;
    }
    if (isa<TensorType>(type) != isa<TensorType>(op.getC().getType())) {
      return op.emitOpError("mixes tensors and memrefs");
    }
  }
  return verify_result(op, op.getC().getType());
}

template <typename Flag>
LogicalResult verify_flag(Flag op) {
  if (op.getCore() == hivm::CoreType::CUBE_OR_VECTOR) {
    return op.emitOpError("runs on CUBE or on VECTOR");
  }
  return op.getFlag() < launch::flag_count
             ? success()
             : op.emitOpError("has the flags 0 to ") << launch::flag_count - 1;
}

}  // namespace

LogicalResult hfusion::PrintOp::verify() {
  return verify_shown(*this, getValue().getType(), /*is_assert=*/false);
}

LogicalResult hfusion::AssertOp::verify() {
  return verify_shown(*this, getValue().getType(), /*is_assert=*/true);
}

LogicalResult hivm::DebugOp::verify() {
  if (!isAssert() && getDebugtype() != "print") {
    return emitOpError(R"(has the debugtype "print" or "assert")");
  }
  return verify_shown(*this, getValue().getType(), isAssert());
}

LogicalResult hivm::LoadOp::verify() {
  return verify_move(*this, /*may_convert=*/false);
}

LogicalResult hivm::StoreOp::verify() {
  using enum AtomicKind;
  if (isa<FloatType>(getElementTypeOrSelf(getSource())) &&
      !llvm::is_contained({NONE, ADD, MAX, MIN}, getAtomicKind().value_or(NONE))) {
    return emitOpError("combines floats only by add, max or min");
  }
  return verify_move(*this, /*may_convert=*/false);
}

LogicalResult hivm::Nz2NdOp::verify() {
  return verify_move(*this, /*may_convert=*/false);
}

LogicalResult hivm::FixpipeOp::verify() {
  return verify_move(*this, /*may_convert=*/true);
}

LogicalResult hivm::MmadOp::verify() {
  return verify_product(*this, 2);
}

LogicalResult hivm::BatchMmadOp::verify() {
  return verify_product(*this, 3);
}

LogicalResult hivm::SyncBlockSetOp::verify() {
  return verify_flag(*this);
}

LogicalResult hivm::SyncBlockWaitOp::verify() {
  return verify_flag(*this);
}

}  // namespace limn
