#include "cores.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

#include "value_flow.h"
#include "versions.h"

namespace limn::ir {
namespace {

using namespace mlir;

Core core_named(hivm::CoreType type) {
  if (type == hivm::CoreType::CUBE_OR_VECTOR) {
    return Core::either;
  }
  return type == hivm::CoreType::CUBE ? Core::cube : Core::vector;
}

// It makes a tensor, or gives one another shape, without computing.
bool only_arranges(Operation* op) {
  return isa<arith::ConstantOp, bufferization::ToTensorOp, ToBufferOp, linalg::FillOp,
             linalg::TransposeOp, tensor::CastOp, tensor::CollapseShapeOp, tensor::DimOp,
             tensor::EmptyOp, tensor::ExpandShapeOp, tensor::ExtractSliceOp>(op);
}

bool has_tensors(Operation* op) {
  const auto is_tensor = [](Type type) { return isa<TensorType>(type); };
  return llvm::any_of(op->getOperandTypes(), is_tensor) ||
         llvm::any_of(op->getResultTypes(), is_tensor);
}

// The cores that a tensor is from, behind all that only arranges it.
Core producer_of(Value value) {
  Core producer = Core::either;
  SetVector<Value> tensors = makers_of(value);
  for (size_t next = 0; next < tensors.size(); ++next) {
    Operation* op = tensors[next].getDefiningOp();
    const Core own = op != nullptr ? core_of(op) : Core::either;
    if (own == Core::vector) {
      return own;
    }
    if (own == Core::cube) {
      producer = own;
    } else if (op != nullptr) {
      for (const Value operand : op->getOperands()) {
        if (isa<TensorType>(operand.getType())) {
          tensors.set_union(makers_of(operand));
        }
      }
    }
  }
  return producer;
}

// The first core that computes with it, the cube core before the other.
Core consumer_of(Value value) {
  Core consumer = Core::either;
  SetVector<Value> arrays;
  arrays.insert(value);
  for (size_t next = 0; next < arrays.size(); ++next) {
    for (Operation* user : arrays[next].getUsers()) {
      const Core own = isa<hivm::DebugOp>(user) ? Core::either : core_of(user);
      consumer = std::min(consumer, own);
      if (only_arranges(user)) {
        arrays.insert(user->result_begin(), user->result_end());
      }
    }
  }
  return consumer;
}

Core core_of_writer(Operation* op, bool writes_global) {
  const bool stores = isa<hivm::StoreOp, bufferization::MaterializeInDestinationOp>(op);
  if (stores && writes_global && producer_of(op->getOperand(0)) == Core::cube) {
    return Core::cube;
  }
  const bool fills =
      isa<hivm::LoadOp, linalg::CopyOp, linalg::FillOp, memref::CopyOp, memref::StoreOp>(op);
  return !writes_global && (fills || stores) ? Core::either : Core::vector;
}

}  // namespace

hivm::CoreType core_type_of(Core core) {
  return core == Core::cube ? hivm::CoreType::CUBE : hivm::CoreType::VECTOR;
}

Core core_of(Operation* op) {
  if (isa<hivm::MmadOp, hivm::BatchMmadOp, hivm::FixpipeOp, hivm::Nz2NdOp, linalg::MatmulOp,
          linalg::BatchMatmulOp>(op)) {
    return Core::cube;
  }
  if (isa<hivm::SyncBlockSetOp, hivm::SyncBlockWaitOp>(op)) {
    return core_named(op->getAttrOfType<hivm::CoreTypeAttr>("core").getValue());
  }
  if (auto debug = dyn_cast<hivm::DebugOp>(op)) {
    return infer_core(debug);
  }
  if (is_control_flow(op) || ends_block(op)) {
    return Core::either;
  }
  if (isa<CallOpInterface>(op)) {
    return Core::vector;
  }
  const SmallVector<BufferAccess> accesses = accesses_of(op);
  if (llvm::any_of(accesses, [](const BufferAccess& each) { return each.writes; })) {
    return core_of_writer(op, llvm::any_of(accesses, [](const BufferAccess& each) {
                            return each.writes && !is_local(each.buffer);
                          }));
  }
  return has_tensors(op) && !only_arranges(op) ? Core::vector : Core::either;
}

Core owner_of(Value value) {
  Core owner = Core::either;
  for (const Value maker : makers_of(value)) {
    const Core own =
        maker.getDefiningOp() != nullptr ? core_of(maker.getDefiningOp()) : Core::either;
    owner = own == Core::either || owner == Core::vector ? owner : own;
  }
  return owner;
}

Core infer_core(hivm::DebugOp debug) {
  Core core = core_named(debug.getTcoretype().value_or(hivm::CoreType::CUBE_OR_VECTOR));
  if (core == Core::either) {
    core = producer_of(debug.getValue());
  }
  if (core == Core::either && isa<ShapedType>(debug.getValue().getType())) {
    core = consumer_of(debug.getValue());
  }
  return core == Core::either ? Core::vector : core;
}

}  // namespace limn::ir
