#pragma once

#include <chrono>

#include "launch/arguments.h"
#include "launch/loader.h"
#include "print/buffer_image.h"

namespace limn::launch {

struct LaunchSettings {
  engine::GridPoint grid = {1, 1, 1};
  engine::Checks checks;
  bool prints = false;
  std::chrono::duration<double> time_limit{0};  // 0 for none.
  size_t print_bytes = PrintBuffers::default_bytes_per_core;
};

struct LaunchResult {
  print::Snapshot snapshot;  // Its `ending` tells of a failure.
  std::vector<std::string> warnings;
};

// Runs it in a child process, so that the prints outlast a crash or the time limit. Throws `Error`.
LaunchResult supervise(const LoadedKernel& kernel, const Arguments& arguments,
                       const LaunchSettings& settings);

}  // namespace limn::launch
