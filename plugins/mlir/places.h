#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <vector>

namespace limn::ir {

// Has the function tell the runtime where it is before each op that may fail, so that a crash, or a
// wait that cannot end, has a source line. The runtime gets an index into `places`.
void mark_places(mlir::func::FuncOp function, std::vector<mlir::Location>& places);

}  // namespace limn::ir
