#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/Pass/PassManager.h>

#include "dialects.h"

// docs/mlir.md says what each pass does. One that fails has emitted an error.
namespace limn::ir {

using Rewrite = mlir::LogicalResult(mlir::ModuleOp module);

Rewrite check_kernel_attributes;                        // attributes.cpp
Rewrite obey_marks;                                     // marks.cpp
Rewrite adapt_reductions;                               // reductions.cpp
Rewrite guard_divisions, guard_conversions_and_shifts;  // out_of_range.cpp
Rewrite adapt_triton_kernel, remove_prints;             // triton_calls.cpp
Rewrite convert_hfusion_to_hivm;                        // hfusion_to_hivm.cpp
Rewrite inline_fixpipe, insert_nz2nd;                   // cube_prints.cpp
Rewrite split_mix_kernel;                               // split.cpp
Rewrite insert_init_and_finish, convert_hivm_to_std;    // library_calls.cpp
Rewrite expand_device_functions;                        // device_functions.cpp
Rewrite convert_hivm_to_linalg;                         // hivm_to_linalg.cpp

// Returns whether `expand_device_functions` gives the op a meaning.
bool is_device_function(mlir::Operation* op);

// Gives a division of scalars the device's result for a divisor of 0, on which a CPU traps.
void guard_division(mlir::Operation* division);

// control_flow.cpp, to_loops.cpp and to_llvm.cpp
void add_structuring(mlir::OpPassManager& passes);
void add_lowering_to_loops(mlir::OpPassManager& passes, bool guards_divisions);
void add_lowering_to_llvm(mlir::OpPassManager& passes);
Rewrite remove_address_spaces;

// Runs it as a pass.
std::unique_ptr<mlir::Pass> make_pass(Rewrite* rewrite);

struct PipelineChoice {
  bool prints = true;
  bool splits = true;
};

// The pipeline's parts. After the first, each print and assert is a `hivm.hir.debug`. After the
// second, each function is one core's.
void add_debug_op_passes(mlir::OpPassManager& passes);
void add_core_passes(mlir::OpPassManager& passes, PipelineChoice choice);

// After these, it has loops over buffers and calls of the library. `limn launch` adds its checks
// there, and guards the divisions itself.
void add_loop_passes(mlir::OpPassManager& passes, bool guards_divisions);

// Makes the passes and the pipeline known by their names.
void register_passes();

// The dialects that kernels use, with all that the pipeline needs of them.
void register_dialects(mlir::DialectRegistry& registry);

}  // namespace limn::ir
