#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "base/core/arena.h"
#include "base/core/bytes.h"

// Programs run side by side only on trial. Each thread notes what its programs touch, and what
// their stores replace. If two programs turn out to have touched the same bytes, or anything else
// needs a closer look, the stores are undone and the programs run again one at a time. So no result
// and no report depends on the threads' timing.
namespace limn::engine {

class AccessLog {
 public:
  // The clock is that of all threads.
  explicit AccessLog(std::atomic<uint64_t>& clock) : clock_(clock) {}

  void note(uint32_t program, Range bytes, bool is_write);

  // A store saves all that it will replace, then calls `seal`, and only then writes. So the save
  // with the earliest seal has what the bytes held at first.
  void save(Range bytes);
  void seal();

  // Returns the bytes that it holds.
  uint64_t size() const { return size_; }

  // Returns whether one program has written what another has touched.
  static bool have_conflict(std::span<AccessLog* const> logs);
  static void undo(std::span<AccessLog* const> logs);

 private:
  struct Touch {
    Range bytes;
    uint32_t program = 0;
    bool is_write = false;
  };

  struct Saved {
    Range bytes;
    const void* copy = nullptr;
    uint64_t seal = 0;
  };

  std::atomic<uint64_t>& clock_;
  Arena arena_;
  std::vector<Touch> touches_;
  std::vector<Saved> saves_;
  size_t sealed_ = 0;
  uint64_t size_ = 0;
};

}  // namespace limn::engine
