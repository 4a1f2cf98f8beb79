#include "launch/compiled/coroutine.h"

namespace limn::launch {

Coroutine::Coroutine(std::function<void()> work) : work_(std::move(work)) {}

bool Coroutine::resume() {
  std::unique_lock lock(mutex_);
  is_works_turn_ = true;
  if (!thread_.joinable()) {
    thread_ = std::jthread([this] {
      work_();
      const std::scoped_lock own(mutex_);
      has_ended_ = true;
      is_works_turn_ = false;
      turn_has_passed_.notify_one();
    });
  }
  turn_has_passed_.notify_one();
  turn_has_passed_.wait(lock, [&] { return !is_works_turn_; });
  return has_ended_;
}

void Coroutine::yield() {
  std::unique_lock lock(mutex_);
  is_works_turn_ = false;
  turn_has_passed_.notify_one();
  turn_has_passed_.wait(lock, [&] { return is_works_turn_; });
}

}  // namespace limn::launch
