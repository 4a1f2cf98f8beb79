#pragma once

#include "gcc/members.h"

namespace limn::summary::gcc {

// The unit's functions and variables, from GCC's declarations.
class Entities {
 public:
  explicit Entities(Language language);

  UnitBuilder& unit() { return unit_; }
  Types& types() { return types_; }
  Members& members() { return members_; }
  bool is_fortran() const { return unit_.language() == Language::fortran; }

  Index variable(tree decl);
  Index function(tree decl);

  // The same, but its place is now that of its definition.
  Index define(tree decl);

  // From now on, what `part` declares is `whole`'s.
  void join(tree part, tree whole);

  // The compiler's own variables are not entities.
  bool is_temporary(tree decl) const;

  // What has been added so far, with its index.
  const std::vector<std::pair<tree, Index>>& static_variables() const { return static_variables_; }
  const std::vector<std::pair<tree, Index>>& functions() const { return functions_; }

  // Keeps the collector from a tree that is needed later.
  void keep(tree node) { kept_.push_back(node); }
  void mark_trees() const;

  // Linkage is settled only at the end of the unit.
  Unit finish() &&;

 private:
  void set_place(Entity& entity, tree decl);
  void describe(Entity& entity, tree decl);
  void settle_function(Function& function, tree decl);
  void note_unlisted_uses(tree decl, Index index);
  void settle_variable(Variable& variable, tree decl);

  UnitBuilder unit_;
  Types types_;
  Members members_;
  std::vector<std::pair<tree, Index>> static_variables_;
  std::vector<std::pair<tree, Index>> functions_;
  std::unordered_map<tree, tree> wholes_;  // By part.
  std::vector<tree> kept_;
};

std::string linkage_name_of(tree decl);

// A function into which the compiler has moved the statements of one or more of the source's: those
// of a coroutine, or of a Fortran procedure with `entry` statements.
bool is_part(tree function);

// The procedure that gfortran makes to call a type's final ones, and to free its components.
bool is_finalizer(tree function);

// The common block or equivalence that a Fortran variable is a field of; null if there is none.
tree block_of(tree variable);

}  // namespace limn::summary::gcc
