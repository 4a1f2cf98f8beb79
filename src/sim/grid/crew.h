#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "base/core/function_ref.h"

namespace limn::sim {

// Threads that do many short rounds of jobs. Each tries the job with its own number first, so that
// the data stays in its cache, and then any other. So a thread that the system has put aside holds
// up a round only if it is in the middle of a job.
class Crew {
 public:
  // The caller is one of them, and there are as many jobs.
  explicit Crew(size_t size);
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  // Returns when these jobs are done, and throws what the first that failed has thrown.
  void run(std::span<const size_t> jobs, FunctionRef<void(size_t job)> work);

 private:
  void serve(size_t own);
  void take_jobs(size_t own);
  void wait_until(FunctionRef<bool()> has_happened);
  void announce();

  std::vector<std::atomic<bool>> is_offered_;
  const FunctionRef<void(size_t)>* work_ = nullptr;
  std::atomic<size_t> unfinished_ = 0;
  std::atomic<uint64_t> round_ = 0;
  std::atomic<bool> is_closing_ = false;

  std::mutex mutex_;
  std::condition_variable has_changed_;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace limn::sim
