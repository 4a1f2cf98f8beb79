#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "base/core/sink.h"
#include "trace/store/block_index.h"
#include "trace/store/chunk_encoder.h"

namespace limn::trace {

// Steps as they are gathered.
struct RawSteps {
  struct Entry {
    const Site* site = nullptr;
    uint64_t time = 0;
    bool is_hidden = false;
  };

  std::vector<Entry> entries;
  std::vector<uint64_t> values;  // Each entry has a value for each of its site's columns.
};

// Writes a store. A second thread makes and compresses the chunks. Its memory is bounded: what all
// tiles have gathered is written whenever it reaches a limit. Errors of the sink are thrown from
// later calls.
class Writer {
 public:
  // Where one tile's steps gather.
  struct Lane {
    TileId tile;
    RawSteps steps;
    // Only the second thread uses this. In one cache line with `steps`, it would slow both threads.
    alignas(128) TileProgress progress;
  };

  // The sink outlives the writer.
  Writer(Sink& sink, std::string_view id);
  ~Writer();
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  Catalog& catalog() { return catalog_; }
  Lane& lane_of(TileId tile);

  // The caller has added the step's values to the lane.
  void end_step(Lane& lane, const RawSteps::Entry& entry) {
    lane.steps.entries.push_back(entry);
    gathered_ += words_of_an_entry + entry.site->columns.size();
    if (lane.steps.entries.size() == max_chunk_steps || gathered_ > most_gathered) [[unlikely]] {
      make_room(lane);
    }
  }

  // Writes what is left, and marks the store as complete.
  void finish();

  // Writes all that it has, but no mark of the end, so that readers take the trace as cut.
  void flush();

 private:
  static constexpr size_t words_of_an_entry = sizeof(RawSteps::Entry) / sizeof(uint64_t);
  static constexpr size_t most_gathered = size_t{8} << 20;  // In words.

  struct Job {
    std::string news;
    std::vector<std::pair<Lane*, RawSteps>> chunks;
  };

  void make_room(Lane& lane);
  void hand_over(std::span<Lane* const> lanes);
  void hand_over_all();
  void work();
  void write(Job& job, ChunkEncoder& encoder);

  Sink& sink_;
  Catalog catalog_;
  std::map<TileId, Lane> lanes_;
  size_t gathered_ = 0;

  // The second thread keeps these two.
  BlockIndex index_;
  uint64_t size_ = 0;

  std::mutex mutex_;
  std::condition_variable has_changed_;
  std::deque<Job> jobs_;  // The first stays here while it is being done.
  std::vector<RawSteps> spares_;
  std::exception_ptr failure_;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace limn::trace
