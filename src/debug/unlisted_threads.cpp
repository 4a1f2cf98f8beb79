// For the systems on which Limn does not ask other threads for their stacks.

#include "debug/thread_stacks.h"

namespace limn::debug {

bool ask_other_threads(const ThreadInquiry& /*inquiry*/, ArenaList<ThreadStack>& /*threads*/) {
  return false;
}

}  // namespace limn::debug
