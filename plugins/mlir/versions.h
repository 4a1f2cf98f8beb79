#pragma once

#include <llvm/Config/llvm-config.h>
#include <mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h>
#include <mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h>
#include <mlir/Dialect/Bufferization/Transforms/Passes.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

// What differs between MLIR 19 and 22.
namespace limn::ir {

#if LLVM_VERSION_MAJOR >= 21

using ToBufferOp = mlir::bufferization::ToBufferOp;
using BufferizeOptions = mlir::bufferization::OneShotBufferizePassOptions;

inline void keep_to_existing_ops(mlir::GreedyRewriteConfig& config) {
  config.setStrictness(mlir::GreedyRewriteStrictness::ExistingOps);
}

inline std::unique_ptr<mlir::Pass> make_scf_to_cf_pass() {
  return mlir::createSCFToControlFlowPass();
}

inline std::unique_ptr<mlir::Pass> make_bufferization_to_memref_pass() {
  return mlir::createConvertBufferizationToMemRefPass();
}

#else

using ToBufferOp = mlir::bufferization::ToMemrefOp;
using BufferizeOptions = mlir::bufferization::OneShotBufferizationOptions;

inline void keep_to_existing_ops(mlir::GreedyRewriteConfig& config) {
  config.strictMode = mlir::GreedyRewriteStrictness::ExistingOps;
}

inline std::unique_ptr<mlir::Pass> make_scf_to_cf_pass() {
  return mlir::createConvertSCFToCFPass();
}

inline std::unique_ptr<mlir::Pass> make_bufferization_to_memref_pass() {
  return mlir::createBufferizationToMemRefPass();
}

#endif

inline bool is_strided(mlir::MemRefType type) {
#if LLVM_VERSION_MAJOR >= 20
  return type.isStrided();
#else
  return mlir::isStrided(type);
#endif
}

// Makes a tensor of a buffer that nothing else refers to. Only MLIR 19 works out the tensor's type.
inline mlir::Value make_own_tensor(mlir::OpBuilder& builder, mlir::Location place,
                                   mlir::Value buffer) {
  const auto type = llvm::cast<mlir::MemRefType>(buffer.getType());
  auto tensor = builder.create<mlir::bufferization::ToTensorOp>(
      place, mlir::RankedTensorType::get(type.getShape(), type.getElementType()), buffer,
      /*restrict=*/true, /*writable=*/true);
  return tensor.getResult();
}

}  // namespace limn::ir
