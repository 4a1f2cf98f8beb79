#pragma once

#include <string>

namespace clang {
class ASTContext;
}

namespace limn::summary::clang_plugin {

// The record of a unit that has been parsed without errors.
std::string summarize(clang::ASTContext& context, const std::string& source,
                      bool wants_system_functions);

}  // namespace limn::summary::clang_plugin
