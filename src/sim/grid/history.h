#pragma once

#include <array>
#include <vector>

#include "base/core/bytes.h"
#include "sim/grid/tasks.h"

namespace limn::sim {

// Folds a number into a digest of those before it.
constexpr uint64_t digest_with(uint64_t digest, uint64_t number) {
  const uint64_t product = (digest + number + 1) * golden_ratio;
  return ((product ^ (product >> 29)) * golden_ratio) ^ (product >> 32);
}

// What a tile has done, as far as it tells two schedules of one run apart.
struct History {
  struct Start {
    uint32_t task = 0;  // Its index among those declared.
    uint64_t time = 0;
  };

  void note_start(const Start& start) {
    starts_digest = digest_with(starts_digest, start.task);
    if (is_watched) {
      starts.push_back(start);
    }
  }

  uint64_t starts_digest = 0;
  std::array<uint64_t, direction_count> sent_digests{};
  std::array<uint64_t, direction_count> received_digests{};
  bool is_watched = false;
  std::vector<Start> starts;  // Only a watched tile has these.
};

}  // namespace limn::sim
