#pragma once

#include "gcc/types.h"

namespace limn::summary::gcc {

// Lists the members of the program's structures in the unit. The compiler's own structures and the
// C++ library's classes have none.
class Members {
 public:
  Members(UnitBuilder& unit, Types& types) : unit_(unit), types_(types) {}

  // Returns the member that a COMPONENT_REF names, or none. A base class is not named.
  Index member_of(tree component);

  // Returns the member that stands for all of a structure, or of an array's elements; or none.
  Index whole_of(tree type);

  // Lists the structure that a variable of this type is or leads to.
  void list_behind(tree type);

  // For the garbage collector.
  const std::vector<tree>& kept() const { return kept_; }

 private:
  struct Structure {
    Index whole = none;
    std::unordered_map<tree, Index> members;  // By name, or else by field.
  };

  const Structure* find_structure(tree type);
  void list(tree type, Structure& structure);
  Member describe(tree field);
  std::string text_of(tree type);
  tree object_type_of(tree type) const;

  UnitBuilder& unit_;
  Types& types_;
  std::unordered_map<tree, Structure> structures_;
  std::vector<tree> kept_;
};

}  // namespace limn::summary::gcc
