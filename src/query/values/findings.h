#pragma once

#include "query/values/origin.h"

namespace limn::query {

struct NonFiniteFinding {
  Origin origin;  // It has no hops if there is no such finding, and then its ending says so.
  std::optional<AskedValue> value;
};

// A *finding* is a place in the program where a NaN or an infinity came into being: an instruction,
// with the user's call if it is in a library, or a variable that had one from the start. Constants
// such as `-INFINITY` are none. The NaNs come first and then the infinities, each in the order of
// time. This returns the one with that index. Throws `Error`.
NonFiniteFinding find_non_finite(Run& run, std::span<const TileId> tiles, uint64_t index);

}  // namespace limn::query
