#pragma once

#include <cstdint>

namespace limn::debug {

// Of work that a `Guard` has run.
enum class Outcome : uint8_t { finished, timed_out, faulted };

}  // namespace limn::debug
