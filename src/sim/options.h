#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

namespace limn::sim {

using Seconds = std::chrono::duration<double>;

// How one schedule of a layout is run. A limit of 0 is no limit.
struct Options {
  Seconds time_limit{};
  uint64_t instruction_limit = 0;  // Each tile may run this many.
  bool checks = true;
  bool stops_on_nan = false;
  std::optional<uint64_t> jitter;
  size_t threads = 1;  // On each rank.

  // If it is to be compared with other schedules, each tile keeps its history.
  uint64_t other_schedules = 0;
  std::vector<uint32_t> watched_tiles;  // In order.
};

struct Progress {
  Seconds elapsed{};
  uint64_t instructions = 0;
  uint32_t ended_tiles = 0;  // Those that have finished or faulted.
  uint32_t tiles_at_limit = 0;
  uint32_t tiles = 0;
};

// It is called every few milliseconds.
using ProgressListener = std::function<void(const Progress&)>;

enum class Halt : uint8_t { nothing_ready, time_limit, interruption };

}  // namespace limn::sim
