#pragma once

#include <clang/AST/Decl.h>

#include <string>

namespace limn::summary::clang_plugin {

// Returns a class's name with its template's arguments, which are abbreviated if they are long.
std::string name_with_arguments(const clang::TagDecl& decl);

}  // namespace limn::summary::clang_plugin
