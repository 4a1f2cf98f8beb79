#pragma once

#include <algorithm>
#include <functional>

namespace limn {

// It stands in for `std::ranges::contains`, which libstdc++ 12 lacks.
template <typename Range, typename Value, typename Projection = std::identity>
bool contains(const Range& range, const Value& value, Projection projection = {}) {
  return std::ranges::find(range, value, projection) != std::ranges::end(range);
}

}  // namespace limn
