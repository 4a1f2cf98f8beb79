#pragma once

#include "launch/engine/frame.h"

namespace limn::engine {

struct Outcome {
  std::optional<Finding> failure;
  std::vector<Finding> warnings;
  bool was_cancelled = false;  // Then `failure` says where a program was.
};

// Runs all programs of a job, on all cores where that gives the results of running them in order.
// Another thread may cancel it. It throws only `std::bad_alloc`.
Outcome run_job(const Job& job, const std::atomic<bool>& is_cancelled);

}  // namespace limn::engine
