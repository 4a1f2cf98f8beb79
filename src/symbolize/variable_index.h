#pragma once

#include <span>

#include "dwarf/variables.h"
#include "symbolize/module.h"

namespace limn::symbolize {

// Returns whether a variable's fixed address is real. One that the linker discarded is said to be
// at 0.
bool is_live(const Module& module, const dwarf::Variable& variable);

// A module's global and static variables by address. The first question reads every unit.
class VariableIndex {
 public:
  explicit VariableIndex(const Module& module) : module_(&module) {}

  // Returns where the variable that starts at `address` is defined, with the line 0 if there is
  // none.
  FrameView find(Address address) const;

  // Reads now what the first `find` would.
  void prepare() const { all(); }

 private:
  std::span<const dwarf::Variable> read() const;
  std::span<const dwarf::Variable> all() const {
    return variables_.get([&] { return read(); });
  }

  const Module* module_;
  Lazy<std::span<const dwarf::Variable>> variables_;
};

}  // namespace limn::symbolize
