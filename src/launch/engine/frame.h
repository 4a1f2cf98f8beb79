#pragma once

#include <atomic>
#include <map>

#include "launch/checks/access_log.h"
#include "launch/checks/races.h"
#include "launch/checks/tensors.h"
#include "launch/engine/kernel.h"
#include "launch/engine/marks.h"
#include "limn/device/print.h"

namespace limn::engine {

// What a kernel is run with.
struct Job {
  const Kernel* kernel = nullptr;
  GridPoint grid = {1, 1, 1};
  std::vector<uint64_t> arguments;  // Each parameter's bits.
  Tensors tensors;
  Checks checks;
  limn_print_buffer* prints = nullptr;  // With null, prints are off.
};

// Some adjacent lanes, which touch adjacent memory.
struct LaneRun {
  uint64_t lane = 0;
  uint64_t count = 0;
  Pointer pointer = 0;
  Range bytes;
};

// Of the warnings that have one line and one cause, only the lowest program's is kept.
using Warnings = std::map<std::pair<Site, Mark>, Finding>;

// What the programs of one thread share.
struct Worker {
  const Job& job;
  const std::vector<bool>& may_change;  // By tensor: a store may reach its bytes.
  AccessLog* log = nullptr;
  RaceDetector* races = nullptr;
  bool traces_nans = false;
  bool has_stored_nan = false;
  Warnings warnings;

  // Steps use these two as room for their work.
  std::vector<LaneRun> runs;
  std::string nan_lanes;
};

// What a check needs to know of some lanes.
struct MarkedLanes {
  std::span<const uint64_t> shape;
  const Mark* marks = nullptr;
};

// Says where a flaw that is only warned of has begun. Returns nothing for a sound lane.
std::optional<Finding::Cause> cause_of(Mark mark);

// One program's values, and how far it is. Steps throw the `Finding` that ends the launch.
class Frame {
 public:
  explicit Frame(Worker& worker);

  void start(uint32_t program);

  // Runs for a while, and returns whether the program has ended.
  bool advance();

  // Returns whether it seems to wait for another program.
  bool is_waiting() const;

  Worker& worker() const { return worker_; }
  const Job& job() const { return worker_.job; }
  uint32_t program() const { return thread_.program; }
  RaceDetector::Thread& thread() { return thread_; }
  Site site() const { return site_; }
  void set_site(Site site) { site_ = site; }

  void jump(size_t label) { next_ = kernel_.labels[label]; }

  // A `while` loop goes round with this.
  void repeat(size_t label);

  // An atomic or a volatile load does this last.
  void synchronise(std::span<const Range> ranges, bool acquires, bool releases, bool has_changed);
  bool has_synchronised() const { return has_polled_ || has_changed_; }

  template <typename T = std::byte>
  T* lanes(const Value& value) const {
    return reinterpret_cast<T*>(memory_ + kernel_.storages[value.storage].lanes +
                                (value.first * value.lane_size));
  }

  uint64_t bits_at(const Value& value, uint64_t lane = 0) const;

  // Returns null if the value has none.
  Mark* marks(const Value& value) const {
    return has_marks_[value.storage] != 0 ? mark_room(value) : nullptr;
  }

  // Each step's results start without marks. This gives the value clean ones if it has none.
  Mark* add_marks(const Value& value);

  // Gives each lane of `result` the worse of its own mark and that of `source`.
  void inherit_marks(const Value& result, const Value& source);

  MarkedLanes marked(const Value& value) const { return {value.type.shape, marks(value)}; }

  Finding make_finding(std::string_view check, std::span<const uint64_t> shape, uint64_t lane,
                       std::string text, std::optional<Finding::Cause> cause = {}) const;

  // Ends the launch if a lane that `mask` leaves on has a flaw that is an error. `use` is such as
  // `stores`. Returns the first such lane that has any other flaw.
  std::optional<uint64_t> check_use(MarkedLanes value, const uint8_t* mask,
                                    std::string_view use) const;

  // Warns of a lane's flaw. `where` is the element that it is stored in.
  void warn_of_store(MarkedLanes value, uint64_t lane, Pointer where);

 private:
  Mark* mark_room(const Value& value) const {
    return reinterpret_cast<Mark*>(memory_ + kernel_.storages[value.storage].marks) + value.first;
  }

  Worker& worker_;
  const Kernel& kernel_;
  std::unique_ptr<std::byte[]> room_;  // NOLINT(modernize-avoid-c-arrays): a vector would zero it.
  std::byte* memory_;
  std::vector<uint8_t> has_marks_;
  RaceDetector::Thread thread_;
  Site site_ = 0;
  size_t next_ = 0;
  bool has_polled_ = false;
  bool has_changed_ = false;
  uint32_t idle_rounds_ = 0;
  uint32_t busy_rounds_ = 0;
};

}  // namespace limn::engine
