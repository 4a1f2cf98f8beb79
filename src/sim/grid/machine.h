#pragma once

#include "sim/grid/cluster.h"
#include "sim/grid/crew.h"
#include "sim/grid/region.h"

namespace limn::sim {

// Runs one schedule of a layout. Each rank has a band of the grid, which it divides into a region
// for each thread. They all work in short rounds, and exchange their letters between those.
//
// Every rank makes the same calls, and only the first gets what they gather. They throw `Error`.
class Machine {
 public:
  // The arguments outlive the machine. `sites` is null unless the run is recorded.
  Machine(const rundir::Directory& directory, const std::deque<Program>& programs, Options options,
          Cluster& cluster, TraceSites* sites);

  // A recorded run writes its blocks to the first rank's file.
  Halt run(Sink& trace_file, const ProgressListener& on_progress);

  const Progress& progress() const { return progress_; }

  // Returns how each tile has ended, in the form that `TileEnds` reads.
  std::string gather_ends();

  void save_memory(Sink& out) const;

 private:
  // What a rank tells the others after a round.
  struct Standing {
    uint64_t instructions = 0;
    uint64_t earliest = never;  // No tile will send a word before this.
    uint32_t ended_tiles = 0;
    uint32_t tiles_at_limit = 0;
    bool is_busy = false;
    bool has_choosing_tiles = false;
    Halt halt = Halt::nothing_ready;

    void add(const Standing& other);
  };

  void run_regions();
  void write_left_chunks();
  Standing settle(bool looks_at_all_tiles, Halt halt);
  Standing exchange(const Standing& own, std::span<const std::vector<Letter>> letters,
                    const std::string& blocks);
  void post(const Letter& letter);
  Halt look_at_clock(const ProgressListener& on_progress);
  void finish_trace();

  Options options_;
  Cluster& cluster_;
  TraceSites* sites_;
  Sink* trace_file_ = nullptr;
  rundir::Image image_;
  std::vector<Range> bands_;  // By rank.
  std::vector<Range> region_tiles_;
  std::deque<Region> regions_;
  // With a thread to spare, a further job compresses and writes the chunks of the round before.
  bool has_writing_job_;
  std::vector<trace::EncodedChunk> left_chunks_;
  Crew crew_;
  std::vector<size_t> jobs_;

  std::chrono::steady_clock::time_point start_;
  uint64_t work_ = 0;
  uint64_t last_rounds_work_ = 0;
  uint64_t average_work_ = 0;
  uint64_t next_look_at_clock_ = 0;
  Progress progress_;
};

}  // namespace limn::sim
