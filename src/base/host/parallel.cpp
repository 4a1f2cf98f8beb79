#include "base/host/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace limn {
namespace {

// Beyond this, output and decompression, which one thread each must do, set the pace.
constexpr size_t most_workers = 8;
constexpr size_t slots_per_worker = 4;

// Hands out slots, and has whichever thread finishes the oldest result consume all that are ready.
class OrderedResults {
 public:
  explicit OrderedResults(const std::function<void(size_t)>& consume)
      : consume_(consume), is_ready_(result_slot_count()) {}

  // Returns false if the work has been abandoned.
  bool wait_for_slot(size_t index) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_abandoned_ || index < next_ + is_ready_.size(); });
    return !is_abandoned_;
  }

  void finish(size_t slot) {
    std::unique_lock lock(mutex_);
    is_ready_[slot] = true;
    if (std::exchange(is_consuming_, true)) {
      return;
    }
    for (slot = next_ % is_ready_.size(); is_ready_[slot]; slot = next_ % is_ready_.size()) {
      lock.unlock();
      consume_(slot);
      lock.lock();
      is_ready_[slot] = false;
      ++next_;
      changed_.notify_all();
    }
    is_consuming_ = false;
  }

  void abandon() {
    const std::scoped_lock lock(mutex_);
    is_abandoned_ = true;
    changed_.notify_all();
  }

 private:
  const std::function<void(size_t)>& consume_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<bool> is_ready_;
  size_t next_ = 0;
  bool is_consuming_ = false;
  bool is_abandoned_ = false;
};

}  // namespace

size_t core_count() {
  static const size_t count = [] {
    cpu_set_t allowed;
    const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    const size_t cores = is_known ? CPU_COUNT(&allowed) : std::thread::hardware_concurrency();
    return std::max<size_t>(cores, 1);
  }();
  return count;
}

size_t worker_count() {
  return std::min(core_count(), most_workers);
}

size_t result_slot_count() {
  return worker_count() * slots_per_worker;
}

void run_in_parallel(size_t count, const std::function<void(size_t, size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::once_flag failed;
  std::exception_ptr failure;
  const auto run = [&](size_t worker) {
    try {
      for (size_t index = next++; index < count; index = next++) {
        work(index, worker);
      }
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  };
  std::vector<std::jthread> threads;
  for (size_t worker = 1; worker < std::min(worker_count(), count); ++worker) {
    try {
      threads.emplace_back(run, worker);
    } catch (const std::system_error&) {
      break;  // The system allows no more threads; those that we have do the work.
    }
  }
  run(0);
  threads.clear();
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void run_in_order(size_t count, const std::function<void(size_t, size_t)>& produce,
                  const std::function<void(size_t)>& consume) {
  OrderedResults results(consume);
  run_in_parallel(count, [&](size_t index, size_t /*worker*/) {
    try {
      if (results.wait_for_slot(index)) {
        const size_t slot = index % result_slot_count();
        produce(index, slot);
        results.finish(slot);
      }
    } catch (...) {
      results.abandon();
      throw;
    }
  });
}

}  // namespace limn
