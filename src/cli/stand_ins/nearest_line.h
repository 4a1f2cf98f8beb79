#pragma once

#include "symbolize/module.h"

namespace limn::cli {

// If the innermost of the frames at `address` is at line 0, moves it to the position of the nearest
// earlier code in the same function that has a line. Returns whether it did.
bool move_to_nearest_line(const symbolize::Module& module, Address address,
                          symbolize::Frames& frames);

}  // namespace limn::cli
