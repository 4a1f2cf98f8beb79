#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace limn::launch {

// Work on a stack of its own, which runs only within `resume`. It must have ended before it goes.
class Coroutine {
 public:
  explicit Coroutine(std::function<void()> work);

  // Returns whether the work has ended. Otherwise it has yielded.
  bool resume();
  void yield();

 private:
  std::function<void()> work_;
  std::mutex mutex_;
  std::condition_variable turn_has_passed_;
  bool is_works_turn_ = false;
  bool has_ended_ = false;
  std::jthread thread_;
};

}  // namespace limn::launch
