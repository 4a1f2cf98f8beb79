#include "launch/engine/schedule.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "base/core/function_ref.h"
#include "base/host/parallel.h"

namespace limn::engine {
namespace {

constexpr uint64_t least_log_limit = uint64_t{64} << 20;
constexpr size_t least_waiting_limit = 64;

// A launch with less work than this is over before a thread has started.
constexpr uint64_t least_parallel_work = uint64_t{1} << 20;

// Arguments may overlap, so one that is only read can still change.
std::vector<bool> find_changing_tensors(const Job& job) {
  std::vector<bool> may_change(job.tensors.count(), job.kernel->writes_by_address);
  for (size_t index = 0; index < job.arguments.size(); ++index) {
    if (!job.kernel->parameters[index].is_written) {
      continue;
    }
    const Range written = job.tensors[tensor_of(job.arguments[index])].allocation;
    for (uint32_t number = 1; number < may_change.size(); ++number) {
      const Range own = job.tensors[number].allocation;
      may_change[number] =
          may_change[number] || (own.begin < written.end && written.begin < own.end);
    }
  }
  return may_change;
}

void add_warnings(const Warnings& more, Warnings& all) {
  for (const auto& [key, finding] : more) {
    if (const auto [found, is_new] = all.emplace(key, finding);
        finding.program < found->second.program) {
      found->second = finding;
    }
  }
}

class Scheduler {
 public:
  Scheduler(const Job& job, const std::atomic<bool>& is_cancelled)
      : job_(job),
        is_cancelled_(is_cancelled),
        count_(program_count(job.grid)),
        may_change_(find_changing_tensors(job)) {}

  Outcome run() {
    if (job_.kernel->runs_in_order || job_.prints != nullptr || !try_side_by_side()) {
      outcome_ = {};
      warnings_.clear();
      run_in_turns();
    }
    for (auto& [key, finding] : warnings_) {
      outcome_.warnings.push_back(std::move(finding));
    }
    return std::move(outcome_);
  }

 private:
  struct Thread {
    Thread(const Scheduler& scheduler, std::atomic<uint64_t>& clock, bool keeps_log)
        : log(clock),
          worker{.job = scheduler.job_,
                 .may_change = scheduler.may_change_,
                 .log = keeps_log ? &log : nullptr} {}

    AccessLog log;
    Worker worker;
    std::optional<Frame> frame;
  };

  void fail(Finding finding, bool is_cancellation = false) {
    const std::scoped_lock lock(mutex_);
    if (!outcome_.failure || finding.program < outcome_.failure->program) {
      first_failed_ = finding.program;
      outcome_.failure = std::move(finding);
      outcome_.was_cancelled = is_cancellation;
    }
  }

  // Returns whether the program has ended. It has not if it waits, fails or is no longer wanted.
  bool run_program(Frame& frame, FunctionRef<bool()> is_wanted) {
    try {
      while (!frame.advance()) {
        if (is_cancelled_) {
          fail({.site = frame.site(), .program = frame.program(), .text = "was stopped here"},
               true);
        }
        if (is_cancelled_ || frame.is_waiting() || !is_wanted()) {
          return false;
        }
      }
      return true;
    } catch (Finding& finding) {
      fail(std::move(finding));
      return false;
    }
  }

  // Returns whether to start no more programs.
  bool is_over_at(uint32_t program) {
    if (is_cancelled_) {
      fail({.program = program, .text = "was stopped before it began"}, true);
    }
    return program >= first_failed_;
  }

  uint64_t log_limit() const {
    uint64_t limit = least_log_limit;
    for (uint32_t number = 1; number < may_change_.size(); ++number) {
      limit += may_change_[number] ? 2 * job_.tensors[number].allocation.size() : 0;
    }
    return limit;
  }

  // Returns false if the launch has been undone, to be run again with a closer look.
  bool try_side_by_side() {
    const bool keeps_log = job_.checks.races || job_.checks.nan;
    const uint64_t limit = log_limit();
    std::atomic<uint64_t> clock = 0;
    std::atomic<bool> needs_look = false;
    std::deque<Thread> threads;
    std::vector<AccessLog*> logs;
    while (threads.size() < worker_count()) {
      logs.push_back(&threads.emplace_back(*this, clock, keeps_log).log);
    }
    const bool is_small =
        job_.kernel->frame_size * count_ < least_parallel_work && !job_.kernel->has_loops;
    const uint32_t share = is_small ? std::max(count_, 1U) : (count_ / 256) + 1;
    run_in_parallel((count_ + share - 1) / share, [&](size_t index, size_t worker) {
      Thread& thread = threads[worker];
      Frame& frame = thread.frame ? *thread.frame : thread.frame.emplace(thread.worker);
      const auto is_wanted = [&] {
        if (keeps_log && (thread.log.size() > limit || thread.worker.has_stored_nan)) {
          needs_look = true;
        }
        return !needs_look && frame.program() < first_failed_;
      };
      const uint32_t end = std::min<uint64_t>(count_, (index + 1) * share);
      for (uint32_t program = index * share; program < end && !is_over_at(program); ++program) {
        frame.start(program);
        if (!is_wanted() || !run_program(frame, is_wanted) || !is_wanted()) {
          return;
        }
      }
    });
    if (keeps_log && !outcome_.was_cancelled &&
        (needs_look || outcome_.failure || AccessLog::have_conflict(logs))) {
      AccessLog::undo(logs);
      return false;
    }
    for (const Thread& thread : threads) {
      add_warnings(thread.worker.warnings, warnings_);
    }
    return true;
  }

  // Returns whether it has ended.
  bool take_turn(Frame& frame) {
    if (RaceDetector* races = frame.worker().races) {
      races->switch_to(frame.thread());
    }
    return run_program(frame, [] { return true; });
  }

  void wake(std::vector<std::unique_ptr<Frame>>& waiting) {
    std::erase_if(waiting, [&](const auto& each) { return !outcome_.failure && take_turn(*each); });
  }

  // A program runs until it ends or waits. Those that wait go on when many have gathered, and once
  // all have started.
  void run_in_turns() {
    first_failed_ = UINT32_MAX;
    RaceDetector races(job_.kernel->smallest_write);
    Worker worker{.job = job_,
                  .may_change = may_change_,
                  .races = job_.checks.races && count_ > 1 ? &races : nullptr,
                  .traces_nans = job_.checks.nan};
    std::vector<std::unique_ptr<Frame>> waiting;
    size_t waiting_limit = least_waiting_limit;
    std::unique_ptr<Frame> frame;
    for (uint32_t program = 0; program < count_ && !outcome_.failure && !is_over_at(program);
         ++program) {
      if (frame == nullptr) {
        frame = std::make_unique<Frame>(worker);
      }
      frame->start(program);
      if (!take_turn(*frame)) {
        waiting.push_back(std::exchange(frame, nullptr));
      }
      if (waiting.size() >= waiting_limit) {
        wake(waiting);
        waiting_limit = std::max(least_waiting_limit, 2 * waiting.size());
      }
    }
    while (!waiting.empty() && !outcome_.failure) {
      wake(waiting);
    }
    warnings_ = std::move(worker.warnings);
  }

  const Job& job_;
  const std::atomic<bool>& is_cancelled_;
  uint32_t count_;
  std::vector<bool> may_change_;
  std::mutex mutex_;
  // Programs below the lowest that has failed go on, since one of them may fail too.
  std::atomic<uint32_t> first_failed_ = UINT32_MAX;
  Outcome outcome_;
  Warnings warnings_;
};

}  // namespace

Outcome run_job(const Job& job, const std::atomic<bool>& is_cancelled) {
  return Scheduler(job, is_cancelled).run();
}

}  // namespace limn::engine
