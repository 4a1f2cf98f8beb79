#pragma once

#include "gcc/system_headers.h"

namespace limn::summary::gcc {

// Summarizes a unit of C or C++, as the parser finishes each function.
class CFamily {
 public:
  CFamily(Language language, bool wants_system_functions)
      : entities_(language), system_(entities_, wants_system_functions) {}

  void add_function(tree function);
  void mark_trees() const { entities_.mark_trees(); }
  Unit finish() &&;

 private:
  bool is_wanted(tree decl) const { return system_.is_users(decl); }
  void add_assembly(tree assembly);
  void add_file_scope();

  Entities entities_;
  SystemHeaders system_;
  std::unordered_set<tree> waiting_coroutines_;
};

}  // namespace limn::summary::gcc
