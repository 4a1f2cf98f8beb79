#pragma once

#include <compare>

#include "summary/records/record.h"

namespace limn::summary {

// A pointer that a call leaves behind: afterwards the `holder` may point to the `target`.
struct Flow {
  // A depth is as the callee has it, so 1 is what an argument points to.
  struct End {
    enum class Kind : uint8_t { argument, further_arguments, result, variable };

    Kind kind = Kind::argument;
    Index index = none;  // It names the argument, the first of them, or the variable.
    uint8_t depth = 0;
    Index members = none;

    auto operator<=>(const End&) const = default;
  };

  End holder;
  End target;

  auto operator<=>(const Flow&) const = default;
};

}  // namespace limn::summary
