#include "clang/outline/outline.h"

namespace limn::summary::clang_plugin {

void add_outline(Entities& entities, const clang::FunctionDecl& function) {
  entities.unit().function(entities.function(function)).body.outline = {};
}

}  // namespace limn::summary::clang_plugin
