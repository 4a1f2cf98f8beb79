#pragma once

#include "query/values/sources.h"

namespace limn::query {

// One term of a sum that has been taken apart.
struct Summand {
  uint64_t time = 0;  // When it was added.
  uint64_t step = 0;
  size_t place = 0;  // Which of that addition's terms it is.
  bool is_negative = false;
  bool is_sum = false;  // It was used twice, and has been taken apart elsewhere.

  // It is a value, or the product of two in a fused addition, or else the addition's constant.
  std::vector<Held> factors;
  int64_t constant = 0;

  auto order() const { return std::tuple(time, step, place); }
};

// The terms that one `+` in the source has added, which are many if it is in a loop.
struct SummandGroup {
  std::vector<Summand> first;  // The earliest few, in order.
  uint64_t count = 0;
  bool has_sums = false;  // Some of them are sums in turn, so the count is too low.
};

bool is_sum(const Source& source);

// Follows a chain of additions as far as it goes, through any number of steps and tiles. It keeps
// the first `kept` terms of each group, and drops the 0 that a sum starts from. The groups are in
// the order of their first terms. `own` is as for `Sources::find`. Throws `Error`.
std::vector<SummandGroup> take_sum_apart(Sources& sources, Source sum,
                                         const std::optional<Held>& own, size_t kept);

}  // namespace limn::query
