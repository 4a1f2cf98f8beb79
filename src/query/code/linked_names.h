#pragma once

#include <unordered_map>

#include "debuginfo/model/model.h"
#include "symbolize/module.h"

namespace limn::query {

// Returns `(int) const` for a function that is `Grid::at(int) const`; empty if its linkage name
// does not tell.
std::string linked_parameters_of(const debuginfo::Function& function);

// What a kernel's ELF file knows of its functions' names beyond what frames have. The answers are
// empty if it does not know, and last as long as the module.
class LinkedNames {
 public:
  // `module` may be null.
  explicit LinkedNames(const symbolize::Module* module);

  // Returns the parameters of the function `name`, which is that frame of the instruction there.
  std::string_view parameters_at(const debuginfo::Place& place, size_t frame,
                                 std::string_view name) const;

  // Returns what the compiler has added to the name of the symbol that starts there: `cold` for
  // `f.cold`, or `isra.0` for such a copy of `f`.
  std::string_view suffix_at(const debuginfo::Place& place) const;

 private:
  std::optional<Address> address_of(const debuginfo::Place& place) const;

  const symbolize::Module* module_;
  // In an object file, an instruction's address counts from its section.
  std::unordered_map<std::string_view, Address> section_starts_;
};

}  // namespace limn::query
