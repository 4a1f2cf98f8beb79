#pragma once

#include <llvm/ADT/DenseMap.h>

#include "checks/marks.h"

namespace limn::checks {

// The optimiser takes a variable that was never set for whatever suits it, and erases the read. So
// each declaration first fills its variable with a marked value that the optimiser cannot see
// through. Where the program sets the variable before it is read, that is dead and costs nothing.
class UnsetValues {
 public:
  // Call this before any optimisation.
  void fill_declarations(llvm::Function& function);

  // A filled variable that moves into registers gets its byte repeated, by a multiplication. Call
  // this before the optimiser concludes from that which values the variable cannot have.
  void hide_repeated_bytes(llvm::Function& function) const;

  // Turns the fills that are left in memory into marks, which write nothing.
  void mark_fills(llvm::Function& function) const;

 private:
  // Returns the mark that the value is, or is cut from; otherwise null.
  llvm::CallInst* mark_behind(llvm::Value* value) const;

  llvm::DenseMap<const llvm::Value*, Variable> variables_;  // By the assembly of their marks.
};

}  // namespace limn::checks
