#include "sim/grid/crew.h"

#include <chrono>
#include <system_error>
#include <utility>

namespace limn::sim {
namespace {

// Waking a thread takes a good part of a round, so it stays awake for about as long as one.
constexpr std::chrono::microseconds longest_spin(300);

}  // namespace

Crew::Crew(size_t size) : is_offered_(size) {
  for (size_t own = 1; own < size; ++own) {
    try {
      threads_.emplace_back([this, own] { serve(own); });
    } catch (const std::system_error&) {
      break;  // The system allows no more threads; those that we have do the work.
    }
  }
}

Crew::~Crew() {
  is_closing_ = true;
  announce();
}

void Crew::announce() {
  const std::scoped_lock lock(mutex_);
  has_changed_.notify_all();
}

void Crew::wait_until(FunctionRef<bool()> has_happened) {
  const auto end = std::chrono::steady_clock::now() + longest_spin;
  while (std::chrono::steady_clock::now() < end) {
    if (has_happened()) {
      return;
    }
  }
  std::unique_lock lock(mutex_);
  has_changed_.wait(lock, has_happened);
}

void Crew::take_jobs(size_t own) {
  for (size_t passed = 0; passed < is_offered_.size(); ++passed) {
    const size_t job = (own + passed) % is_offered_.size();
    if (!is_offered_[job] || !is_offered_[job].exchange(false)) {
      continue;
    }
    try {
      (*work_)(job);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = failure_ ? failure_ : std::current_exception();
    }
    if (--unfinished_ == 0 && own != 0) {
      announce();
    }
  }
}

void Crew::serve(size_t own) {
  for (uint64_t seen = 0; !is_closing_;) {
    wait_until([&] { return round_ != seen || is_closing_; });
    seen = round_;
    take_jobs(own);
  }
}

void Crew::run(std::span<const size_t> jobs, FunctionRef<void(size_t)> work) {
  work_ = &work;
  unfinished_ = jobs.size();
  for (const size_t job : jobs) {
    is_offered_[job] = true;
  }
  ++round_;
  announce();
  take_jobs(0);
  wait_until([&] { return unfinished_ == 0; });
  if (failure_) {
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

}  // namespace limn::sim
