#pragma once

#include "clang/entities.h"

namespace limn::summary::clang_plugin {

// These list the members of the program's structures in the unit as they are needed. The C++
// library's classes have none, and for those they return none.
Index member_of(Entities& entities, const clang::FieldDecl& field);

// Returns the member that stands for all of a structure, or of an array's elements.
Index whole_of(Entities& entities, clang::QualType type);

// Lists the structure that a variable of this type is or leads to.
void list_members_behind(Entities& entities, clang::QualType type);

}  // namespace limn::summary::clang_plugin
