#pragma once

#include <llvm/IR/Module.h>

// Gives the pointers into each variable a marked source, from which the runner follows them.
namespace limn::checks {

// Marks the accesses that are plainly outside their variables, as after a loop was unrolled. The
// optimiser would erase them.
void keep_overruns(llvm::Function& function);

// Marks every use of a variable's address but the accesses that are plainly inside it. Call this
// after the optimiser, which can tell nothing about a marked pointer.
void mark_pointers(llvm::Function& function);

// Turns jumps into the C library into calls, so that a fault there has its caller's line.
void keep_callers_of_library(llvm::Function& function);

// Marks the pointers that global variables start with.
void mark_stored_pointers(llvm::Module& module);

}  // namespace limn::checks
