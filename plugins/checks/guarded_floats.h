#pragma once

#include <llvm/IR/Function.h>

// The optimiser may work out `1 / d` ahead of the test `d != 0`, and so make an infinity that the
// source does not. A *pin* is an empty assembly statement on an operand, which it cannot move
// there.
namespace limn::checks {

// Pins the divisions, roots and other functions that are not defined for all numbers.
void pin_guarded_floats(llvm::Function& function);

// Removes the pins on constants, so that the optimiser can fold them.
void unpin_constants(llvm::Function& function);

// Removes the pins but those that keep the code generator from folding an operation, or from moving
// it out of its loop.
void unpin_floats(llvm::Function& function);

}  // namespace limn::checks
