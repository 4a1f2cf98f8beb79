#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include "launch/compiler.h"

namespace limn::ir {

// Null, after an error, unless it is valid IR.
mlir::OwningOpRef<mlir::ModuleOp> read_kernel_file(mlir::MLIRContext& context,
                                                   const launch::CompileRequest& request);

}  // namespace limn::ir
