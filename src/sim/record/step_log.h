#pragma once

#include <memory>
#include <optional>

#include "sim/grid/tasks.h"
#include "trace/store/chunk_encoder.h"

namespace limn::sim {

// The steps of one tile that are not in a chunk yet. An op's usual site has the op's own index.
struct StepLog {
  using Entry = trace::BriefStep;

  explicit StepLog(uint32_t chunk_steps)
      : entries(std::make_unique_for_overwrite<Entries>(chunk_steps)), capacity(chunk_steps) {}

  uint32_t room() const { return capacity - count; }

  using Entries = Entry[];  // NOLINT(modernize-avoid-c-arrays): a vector would touch all pages.
  std::unique_ptr<Entries> entries;
  uint32_t capacity;
  uint32_t count = 0;
  // For each step that is not brief: its place among the entries, its time, and all its values.
  std::vector<uint64_t> details;

  std::optional<uint64_t> starting_task = 0;  // It is set if the next step is a task's first.
  uint32_t task_entry = 0;
  std::array<uint32_t, direction_count> sent{};
  std::array<uint32_t, direction_count> received{};

  uint64_t next_time = 0;  // The time after the last step that is in a chunk.
  trace::TileProgress progress;
};

}  // namespace limn::sim
