#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <mutex>

#include "launch/library.h"

namespace limn::launch {

// One program's cube and vector core, and their flags. Only one runs at a time, and the turn passes
// only when it must wait or has ended. So a launch does the same every time, and a missing wait
// always shows.
class CorePair {
 public:
  // Each gets a thread. The vector core starts, since it mostly has to wait for the other.
  void run(const std::function<void()>& cube, const std::function<void()>& vector);

  // `core` is the one that the op names.
  void set(uint32_t core, uint32_t flag);

  // Returns false if the other core can never set it.
  bool wait(uint32_t core, uint32_t flag);

 private:
  struct CoreState {
    std::array<uint64_t, flag_count> sets{};  // That the other core has not taken up yet.
    std::optional<uint32_t> awaited;
    bool is_running = false;
  };

  bool can_go_on(uint32_t core) const;
  void await_turn(uint32_t core);
  void pass_turn(uint32_t core);

  std::array<CoreState, 2> cores_;
  std::mutex mutex_;
  std::condition_variable turn_has_passed_;
  uint32_t turn_ = vector_core;
};

}  // namespace limn::launch
