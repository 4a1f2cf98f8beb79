#pragma once

#include <optional>

#include "dwarf/frame_rules.h"

namespace limn::debug {

// The rules that a JIT compiler has given to `__register_frame` for its code at `address`. That
// code must be on this thread's stack, so that they cannot be withdrawn meanwhile. It takes no
// lock.
std::optional<dwarf::FrameRules> find_registered_rules(Address address);

}  // namespace limn::debug
