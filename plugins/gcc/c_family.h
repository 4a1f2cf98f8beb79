#pragma once

#include "gcc/entities.h"

namespace limn::summary::gcc {

// Summarizes a unit of C or C++, as the parser finishes each function.
class CFamily {
 public:
  CFamily(Language language, bool wants_system_functions)
      : entities_(language), wants_system_functions_(wants_system_functions) {}

  void add_function(tree function);
  void mark_trees() const { entities_.mark_trees(); }
  Unit finish() &&;

 private:
  bool is_wanted(tree decl) const;
  void note_references(tree function);
  void add_calls_back(tree function, Index index);
  void add_file_scope();

  Entities entities_;
  bool wants_system_functions_;
  // The functions that each one of a system header calls, or takes the address of.
  std::unordered_map<tree, std::vector<tree>> references_;
};

}  // namespace limn::summary::gcc
