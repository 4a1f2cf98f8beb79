#pragma once

#include "gcc/gcc.h"

namespace limn::summary::gcc {

// Spells types as PASO does, such as `(int)(*int,char)`, and lists the structures in the unit.
class Types {
 public:
  explicit Types(UnitBuilder& unit) : unit_(unit) {}

  std::string text_of(tree type);
  std::string prototype_of(tree function);

  // With its namespaces and classes, but without a function template's arguments.
  std::string scoped_name_of(tree decl);

  // In Fortran, as components that are not allocatable arrays.
  bool holds_pointers(tree type);

  // How many pointers may follow each other from a variable of the type.
  uint8_t reach_of(tree type);

  // For the garbage collector.
  const std::vector<tree>& kept() const { return kept_; }

 private:
  bool field_holds_pointers(tree field);
  std::string c_text_of(tree type);
  std::string fortran_text_of(tree type);
  std::string function_text_of(tree type);
  std::string own_name_of(tree decl);
  std::string class_name_of(tree type);
  const std::string& structure_name_of(tree type);
  void list_structure(tree type, const std::string& name);

  UnitBuilder& unit_;
  std::unordered_map<tree, std::string> names_;  // Of structures, and of long function types.
  std::unordered_set<tree> listed_;
  std::unordered_map<tree, bool> holds_pointers_;
  std::vector<tree> kept_;
  size_t nesting_ = 0;
};

// The name that a type was declared with; empty if it has none.
std::string_view name_of_type(tree type);

// How gfortran keeps an array whose bounds are not fixed, and a polymorphic object.
bool is_descriptor(tree type);
bool is_class_container(tree type);

// Whether a variable of this type was declared `pointer`, if it is not a dummy argument.
bool is_fortran_pointer(tree type);

}  // namespace limn::summary::gcc
