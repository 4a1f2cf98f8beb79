#include <mlir/Conversion/AffineToStandard/AffineToStandard.h>
#include <mlir/Conversion/ArithToLLVM/ArithToLLVM.h>
#include <mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h>
#include <mlir/Conversion/FuncToLLVM/ConvertFuncToLLVMPass.h>
#include <mlir/Conversion/IndexToLLVM/IndexToLLVM.h>
#include <mlir/Conversion/MathToFuncs/MathToFuncs.h>
#include <mlir/Conversion/MathToLLVM/MathToLLVM.h>
#include <mlir/Conversion/MathToLibm/MathToLibm.h>
#include <mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h>
#include <mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h>
#include <mlir/Conversion/UBToLLVM/UBToLLVM.h>
#include <mlir/Dialect/Arith/Transforms/Passes.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MemRef/Transforms/Passes.h>
#include <mlir/IR/AttrTypeSubElements.h>

#include "launch/library.h"
#include "passes.h"
#include "versions.h"

namespace limn::ir {
namespace {

using namespace mlir;

// Else the first op to fail would be the function around them.
LogicalResult check_all_is_scalar(ModuleOp module) {
  const auto is_tensor = [](Type type) { return isa<TensorType>(type); };
  const WalkResult result = module.walk([&](Operation* op) -> WalkResult {
    if (isa_and_present<hfusion::HfusionDialect, hivm::HivmDialect, memref_ext::MemRefExtDialect>(
            op->getDialect())) {
      return op->emitOpError("cannot be lowered to LLVM yet; run convert-hivm-to-std and ")
             << "limn-convert-hivm-to-linalg first, or limn-triton-pipeline for all";
    }
    if (llvm::any_of(op->getOperandTypes(), is_tensor) ||
        llvm::any_of(op->getResultTypes(), is_tensor)) {
      return op->emitOpError("cannot be lowered to LLVM while it has tensors; ")
             << "limn-lower-to-loops makes buffers of those that it can";
    }
    return success();
  });
  return failure(result.wasInterrupted());
}

// A cast that is left is only the trace of such an op.
LogicalResult check_all_is_llvm(ModuleOp module) {
  Operation* left = nullptr;
  module.getBodyRegion().walk<WalkOrder::PreOrder>([&](Operation* op) {
    const bool is_better = left == nullptr || (isa<UnrealizedConversionCastOp>(left) &&
                                               !isa<UnrealizedConversionCastOp>(op));
    if (is_better && !isa_and_present<LLVM::LLVMDialect>(op->getDialect())) {
      left = op;
    }
  });
  return left == nullptr ? success() : left->emitOpError("cannot be lowered to LLVM");
}

// Every module of a program has the library's functions that it calls. `extern_weak` is for
// declarations only, and its like for a definition is `weak_odr`.
LogicalResult weaken_library(ModuleOp module) {
  for (LLVM::LLVMFuncOp function : module.getOps<LLVM::LLVMFuncOp>()) {
    StringRef name = function.getName();
    name.consume_front(launch::interface_prefix);
    if (launch::is_library_function(name)) {
      function.setLinkage(function.isExternal() ? LLVM::Linkage::ExternWeak
                                                : LLVM::Linkage::WeakODR);
    }
  }
  return success();
}

}  // namespace

LogicalResult remove_address_spaces(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](MemRefType type) -> std::optional<Type> {
    if (!isa_and_present<hivm::AddressSpaceAttr>(type.getMemorySpace())) {
      return std::nullopt;
    }
    return MemRefType::get(type.getShape(), type.getElementType(), type.getLayout());
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  return success();
}

void add_lowering_to_llvm(OpPassManager& passes) {
  passes.addPass(make_pass(check_all_is_scalar));
  passes.addPass(make_pass(remove_address_spaces));
  passes.addPass(createConvertMathToFuncs());
  passes.addPass(memref::createExpandOpsPass());
  passes.addPass(memref::createExpandStridedMetadataPass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(make_scf_to_cf_pass());
  passes.addPass(arith::createArithExpandOpsPass());
  passes.addPass(createConvertMathToLLVMPass());
  passes.addPass(createConvertMathToLibmPass());
  passes.addPass(createFinalizeMemRefToLLVMConversionPass());
  passes.addPass(createConvertFuncToLLVMPass());
  passes.addPass(createArithToLLVMConversionPass());
  passes.addPass(createConvertControlFlowToLLVMPass());
  passes.addPass(createConvertIndexToLLVMPass());
  passes.addPass(createUBToLLVMConversionPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
  passes.addPass(make_pass(check_all_is_llvm));
  passes.addPass(make_pass(weaken_library));
}

}  // namespace limn::ir
