// Registering all of MLIR would take a minute to compile, so these are only the parts in use.

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Affine/IR/ValueBoundsOpInterfaceImpl.h>
#include <mlir/Dialect/Arith/IR/ValueBoundsOpInterfaceImpl.h>
#include <mlir/Dialect/Arith/Transforms/BufferDeallocationOpInterfaceImpl.h>
#include <mlir/Dialect/Arith/Transforms/BufferViewFlowOpInterfaceImpl.h>
#include <mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Bufferization/Transforms/FuncBufferizableOpInterfaceImpl.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlow.h>
#include <mlir/Dialect/ControlFlow/Transforms/BufferDeallocationOpInterfaceImpl.h>
#include <mlir/Dialect/ControlFlow/Transforms/BufferizableOpInterfaceImpl.h>
#include <mlir/Dialect/DLTI/DLTI.h>
#include <mlir/Dialect/Func/Extensions/InlinerExtension.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/GPU/IR/GPUDialect.h>
#include <mlir/Dialect/Index/IR/IndexDialect.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Linalg/IR/ValueBoundsOpInterfaceImpl.h>
#include <mlir/Dialect/Linalg/Transforms/BufferizableOpInterfaceImpl.h>
#include <mlir/Dialect/Linalg/Transforms/SubsetInsertionOpInterfaceImpl.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/MemRef/IR/ValueBoundsOpInterfaceImpl.h>
#include <mlir/Dialect/MemRef/Transforms/AllocationOpInterfaceImpl.h>
#include <mlir/Dialect/MemRef/Transforms/BufferViewFlowOpInterfaceImpl.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/SCF/IR/ValueBoundsOpInterfaceImpl.h>
#include <mlir/Dialect/SCF/Transforms/BufferDeallocationOpInterfaceImpl.h>
#include <mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h>
#include <mlir/Dialect/Tensor/IR/ValueBoundsOpInterfaceImpl.h>
#include <mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h>
#include <mlir/Dialect/Tensor/Transforms/SubsetInsertionOpInterfaceImpl.h>
#include <mlir/Dialect/UB/IR/UBOps.h>

#include "passes.h"

namespace limn::ir {

void register_dialects(mlir::DialectRegistry& registry) {
  using namespace mlir;
  register_own_dialects(registry);
  registry.insert<affine::AffineDialect, arith::ArithDialect, bufferization::BufferizationDialect,
                  cf::ControlFlowDialect, DLTIDialect, func::FuncDialect, gpu::GPUDialect,
                  mlir::index::IndexDialect, linalg::LinalgDialect, LLVM::LLVMDialect,
                  math::MathDialect, memref::MemRefDialect, scf::SCFDialect, tensor::TensorDialect,
                  ub::UBDialect>();
  for (void (*add)(DialectRegistry&) : {
           affine::registerValueBoundsOpInterfaceExternalModels,
           arith::registerBufferDeallocationOpInterfaceExternalModels,
           arith::registerBufferizableOpInterfaceExternalModels,
           arith::registerBufferViewFlowOpInterfaceExternalModels,
           arith::registerValueBoundsOpInterfaceExternalModels,
           bufferization::func_ext::registerBufferizableOpInterfaceExternalModels,
           cf::registerBufferDeallocationOpInterfaceExternalModels,
           cf::registerBufferizableOpInterfaceExternalModels,
           func::registerInlinerExtension,
           linalg::registerBufferizableOpInterfaceExternalModels,
           linalg::registerSubsetOpInterfaceExternalModels,
           linalg::registerValueBoundsOpInterfaceExternalModels,
           memref::registerAllocationOpInterfaceExternalModels,
           memref::registerBufferViewFlowOpInterfaceExternalModels,
           memref::registerValueBoundsOpInterfaceExternalModels,
           scf::registerBufferDeallocationOpInterfaceExternalModels,
           scf::registerBufferizableOpInterfaceExternalModels,
           scf::registerValueBoundsOpInterfaceExternalModels,
           tensor::registerBufferizableOpInterfaceExternalModels,
           tensor::registerInferTypeOpInterfaceExternalModels,
           tensor::registerSubsetOpInterfaceExternalModels,
           tensor::registerValueBoundsOpInterfaceExternalModels,
       }) {
    add(registry);
  }
}

}  // namespace limn::ir
