// For the systems on which nothing is set aside: a report takes its chances with what is left.

#include "debug/resources.h"

namespace limn::debug {

void free_resources_for_report(int /*kept*/) {}

bool has_resources() {
  return true;
}

}  // namespace limn::debug
