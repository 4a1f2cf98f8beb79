#include "debug/guarded_resolver.h"

#include <algorithm>

namespace limn::debug {

Failure GuardedResolver::resolve(Sites& sites) {
  using std::chrono::milliseconds;
  using std::chrono::steady_clock;
  const steady_clock::time_point start = steady_clock::now();
  const Outcome outcome = guard_.run(time_left_, [&] { symbols_.resolve(sites); });
  const auto spent = std::chrono::duration_cast<milliseconds>(steady_clock::now() - start);
  time_left_ = std::max(time_left_ - spent, milliseconds(1));
  was_broken_off_ = outcome != Outcome::finished;
  if (outcome == Outcome::timed_out) {
    return Failure::of("resolving passed its time limit of ", time_limit_.count(), " ms");
  }
  if (outcome == Outcome::faulted) {
    return Failure::of("resolving failed on a damaged file or damaged memory");
  }
  return Failure::of(arena_.was_starved() ? "resolving ran out of memory or descriptors" : "");
}

}  // namespace limn::debug
