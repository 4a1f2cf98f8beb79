#pragma once

#include "sim/checks/checker.h"
#include "sim/grid/fabric.h"
#include "sim/record/recorder.h"

namespace limn::sim {

// Runs the instructions of one region's tiles. Most go through the quick loop, and this has the
// whole meaning of each, with its checks.
class Core {
 public:
  // The arguments outlive it, and `recorder` may be null.
  Core(Fabric& fabric, StackReader& stacks, Recorder* recorder)
      : fabric_(fabric), stacks_(stacks), checker_(stacks), recorder_(recorder) {}

  // Runs a ready tile until it has completed `end` instructions in all, has ended a task, or is no
  // longer ready. An instruction that waits or faults is not completed, and changes nothing.
  void run(Tile& tile, uint64_t end);

 private:
  void step(Tile& tile);

  // These leave the tile ready if the op is completed. They return the op that is to run next.
  uint32_t execute(Tile& tile, const Op& op);
  uint32_t run_branch(Tile& tile, const Op& op);
  uint32_t run_jump(Tile& tile, const Op& op);

  void run_load(Tile& tile, const Op& op);
  void run_store(Tile& tile, const Op& op);
  void store_outside_memory(Tile& tile, const Op& op, uint32_t address);
  void run_atomic(Tile& tile, const Op& op);

  Fabric& fabric_;
  StackReader& stacks_;
  Checker checker_;
  Recorder* recorder_;
  std::optional<uint32_t> message_direction_;  // It is set if the step has sent or received a word.
};

}  // namespace limn::sim
