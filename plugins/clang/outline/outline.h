#pragma once

#include "clang/entities.h"

namespace limn::summary::clang_plugin {

// Gives a function its outline. The walker has been through it, and has added all its entities.
void add_outline(Entities& entities, const clang::FunctionDecl& function);

}  // namespace limn::summary::clang_plugin
