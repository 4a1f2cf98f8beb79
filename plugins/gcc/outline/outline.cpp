#include "gcc/outline/outline.h"

namespace limn::summary::gcc {

void add_outline(Entities& entities, Index index, tree /*function*/) {
  entities.unit().function(index).body.outline = {};
}

}  // namespace limn::summary::gcc
