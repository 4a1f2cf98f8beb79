#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "dialects.h"

// What a kernel's attributes say about its cores.
namespace limn::ir {

constexpr llvm::StringLiteral function_core_key = "hivm.func_core_type";
constexpr llvm::StringLiteral mix_mode_key = "mix_mode";
constexpr llvm::StringLiteral cube_suffix = "_mix_aic";
constexpr llvm::StringLiteral vector_suffix = "_mix_aiv";

// A function that does not say is the vector core's.
inline hivm::FunctionCore cores_of(mlir::func::FuncOp function) {
  if (const auto core = function->getAttrOfType<hivm::FunctionCoreAttr>(function_core_key)) {
    return core.getValue();
  }
  const auto mode = function->getAttrOfType<mlir::StringAttr>(mix_mode_key);
  return hivm::symbolizeFunctionCore(mode ? mode.getValue().upper() : "")
      .value_or(hivm::FunctionCore::AIV);
}

}  // namespace limn::ir
