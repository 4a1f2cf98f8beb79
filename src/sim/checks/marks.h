#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/checks/mark_format.h"
#include "sim/checks/shadow.h"
#include "sim/core/code.h"
#include "symbolize/module.h"

namespace limn::sim {

struct Variable {
  std::string_view name;  // It is empty for a temporary or a literal.
  std::string_view file;
  uint32_t line = 0;
  uint32_t start = 0;  // It is 0 for a local variable.
  uint32_t size = 0;   // It is 0 for a variable-length array.
  bool has_structure = false;

  auto operator<=>(const Variable&) const = default;
};

// The mark on one op.
struct Mark {
  MarkKind kind = MarkKind::local_pointer;
  uint32_t variable = 0;  // Variables count from 1, so an op without a mark has 0.
};

// The marks of one kernel. docs/run-directory.md describes them.
class Marks {
 public:
  // A variable that a pointer came from, and the addresses that it has.
  struct Target {
    const Variable* variable = nullptr;
    Range range;
  };

  // The arguments outlive it. Throws `Error`.
  Marks(const symbolize::Module& module, const rundir::KernelFile& file, const Code& code);

  // Returns false if it was built without the pass that writes them.
  bool exist() const { return exist_; }

  const Mark& on(uint32_t op) const { return by_op_[op]; }
  const Variable& variable(uint32_t number) const { return variables_[number]; }

  // Returns nothing unless the shadow is that of a pointer. `near` is the pointer's value.
  std::optional<Target> target_of(Shadow shadow, uint32_t near) const;

  // Returns the pointers that variables start with, by their addresses.
  const std::map<uint32_t, Shadow>& stored_pointers() const { return stored_pointers_; }

  // Returns a shadow for each word of the code and the constants, or none if all are plain.
  std::span<const Shadow> constant_shadows() const { return constant_shadows_; }

  // The C library reads strings a word at a time, and so up to 3 bytes beyond them.
  bool is_in_library(Address address) const { return address >= library_start_; }

  // libm and the compiler's own functions for arithmetic stand for instructions. Their branches are
  // none of the program's.
  bool is_in_arithmetic(Address address) const { return address >= arithmetic_start_; }

  // Returns whether the source has every branch that the code at the address has.
  bool is_unoptimised(Address address) const { return is_unoptimised_ && !is_in_library(address); }

 private:
  struct Record;

  void add(const Record& record, const Code& code, std::map<Variable, uint32_t>& numbers);
  void add_stored_pointer(uint32_t address, Shadow shadow);

  const rundir::KernelFile& file_;
  bool exist_ = false;
  bool is_unoptimised_ = false;
  Address library_start_ = UINT64_MAX;
  Address arithmetic_start_ = UINT64_MAX;
  std::vector<Variable> variables_{1};
  std::vector<Mark> by_op_;
  std::map<uint32_t, Shadow> stored_pointers_;
  std::vector<Shadow> constant_shadows_;
};

}  // namespace limn::sim
