#pragma once

#include <atomic>

#include "rundir/image.h"
#include "sim/core/core.h"
#include "sim/options.h"

namespace limn::sim {

// The tiles that one thread runs at a time. Two regions share no cache line.
class alignas(128) Region {
 public:
  // The regions that run at once share this.
  struct alignas(128) Round {
    uint64_t most_work = 0;  // The first region that has done this many instructions ends it.
    std::atomic<bool> has_idle_region = false;
    std::atomic<bool> is_over = false;
  };

  // What all regions of a run share, and which outlives them.
  struct Shared {
    const rundir::Grid& grid;
    const std::deque<Program>& programs;
    const Options& options;
    rundir::Image& image;
    const TraceSites* sites;  // It is null unless the run is recorded.
  };

  Region(const Shared& shared, Range tiles);

  Fabric& fabric() { return fabric_; }
  Recorder* recorder() { return recorder_ ? &*recorder_ : nullptr; }
  StackReader& stacks() { return stacks_; }

  // The letters from other regions are put here between rounds.
  std::vector<Letter>& inbox() { return inbox_; }
  bool has_work() const { return fabric_.has_ready() || !inbox_.empty(); }
  void read_letters();

  // Runs tiles until none is ready or the round is over.
  void run_round(Round& round);

  // Checks the tiles that wait for words for their handlers, once it is known that none will come.
  void end_idle_tiles();

  // These count from the start of the run.
  uint64_t work() const { return work_; }
  uint64_t instructions() const { return instructions_; }
  uint32_t ended_tiles() const { return ended_tiles_; }
  uint32_t tiles_at_limit() const { return tiles_at_limit_; }

 private:
  void start(Tile& tile);
  void run_turn(Tile& tile, uint32_t steps);
  void start_next_task(Tile& tile);
  void end(Tile& tile);

  Shared shared_;
  Fabric fabric_;
  StackReader stacks_;
  std::optional<Recorder> recorder_;
  Core core_;
  std::vector<Letter> inbox_;
  uint64_t work_ = 0;
  uint64_t instructions_ = 0;
  uint32_t ended_tiles_ = 0;
  uint32_t tiles_at_limit_ = 0;
};

}  // namespace limn::sim
