#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <string>

// Each mark in code is inline assembly: a real instruction, and a record with its address in a
// section that is not loaded. A mark without an instruction would share its address with the next
// one, which other paths may reach too.
namespace limn::checks {

struct Variable {
  std::string name;  // It is empty for a temporary or a literal.
  std::string file;
  unsigned line = 0;
  uint64_t size = 0;           // It is 0 if only the linker or the run can tell.
  bool has_structure = false;  // It may have padding.
  std::string symbol;          // A global variable without a size has this.
};

// Notes the variable that a stack slot has, for after the optimiser has rewritten its debug info.
// Returns null if the source declares none there.
const llvm::DILocalVariable* name_slot(llvm::AllocaInst& slot);

Variable variable_of(const llvm::AllocaInst& slot);
Variable variable_of(const llvm::GlobalVariable& global);

// Returns whether pointers into it can be checked.
bool has_bounds(const llvm::GlobalVariable& global);

// Returns the slot's size in bytes, which is a constant unless it is a variable-length array.
llvm::Value* size_of(llvm::IRBuilder<>& builder, llvm::AllocaInst& slot);

// Returns the address of a stack slot or of a global variable, as a pointer that is checked.
llvm::Value* mark_pointer(llvm::IRBuilder<>& builder, llvm::Value& variable);

// Returns a 32-bit value that is not set.
llvm::CallInst* mark_unset_register(llvm::IRBuilder<>& builder, const Variable& variable);

void mark_unset_memory(llvm::IRBuilder<>& builder, llvm::Value* start, llvm::Value* size,
                       const Variable& variable);

// These two add marks that have no instruction.
void mark_stored_pointer(llvm::GlobalVariable& holder, uint64_t offset,
                         llvm::GlobalVariable& target);
void mark_unit(llvm::Module& module, bool is_optimised);

}  // namespace limn::checks
