#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>

#include "launch/compiler.h"

// These emit an error if they give nothing.
namespace limn::ir {

// The kernel of that name, or else the only one. It is one function, or the two halves of one.
llvm::SmallVector<mlir::func::FuncOp> find_kernel(mlir::ModuleOp module, llvm::StringRef name);

// Without the ending that a half has.
llvm::StringRef kernel_name_of(mlir::func::FuncOp function);

std::optional<std::vector<launch::KernelParameter>> parameters_of(mlir::func::FuncOp function);

// triton-shared's pointers are memrefs without a rank, and it marks no kernel. This gives them one
// axis, and marks a kernel that has the grid's parameters.
void adapt_triton_shared(mlir::func::FuncOp function);

}  // namespace limn::ir
