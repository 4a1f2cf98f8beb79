#pragma once

#include <array>

#include "base/host/element.h"
#include "query/session.h"
#include "query/steps/frames.h"

namespace limn::query {

// How the values that one tile sends, and gives its global variables, compare between two builds.
struct TileValueDiff {
  enum class Kind : uint8_t {
    none,
    variable,
    message,
    cut,      // They agree as far as both traces go.
    unknown,  // They agree, but a log lacks some values.
  };

  struct Side {
    // It is empty if the program starts with the value, or if this trace has no counterpart.
    std::optional<KeptStep> step;
    std::optional<Element> value;
    std::vector<StackFrame> stack;
  };

  TileId tile;
  Kind kind = Kind::none;
  std::string what;  // Such as `c[1][2]` or `word 7 to (1,0)`.
  uint64_t compared_values = 0;
  std::vector<std::string> not_compared;  // Those with unknown values, other types, or unions.
  uint64_t time = UINT64_MAX;             // About when the first trace gets there.
  std::array<Side, 2> sides;
};

// Words must be the same, in the same order. An optimiser leaves out stores, so a variable's values
// agree if one build has all that the other has, in that order, and both end alike. Returns each
// tile's first difference. Throws `Error`.
std::vector<TileValueDiff> compare_values(Session& first, Session& second,
                                          std::span<const TileRect> rects, Tolerance tolerance);

}  // namespace limn::query
