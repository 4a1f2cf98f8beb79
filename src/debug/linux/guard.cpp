#include "debug/linux/guard.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <csetjmp>

#include "debug/thread.h"

// The kernel and musl have this name, and glibc lacks it.
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid  // NOLINT(readability-identifier-naming)
#endif

namespace limn::debug {
namespace {

constinit std::atomic<int> guarded_thread = 0;
// Where none can be made, the process's alarm serves, which any thread may get.
constinit std::atomic<bool> has_thread_timer = false;
constinit std::atomic<sigjmp_buf*> escape = nullptr;

void on_signal(int number, siginfo_t* info, void* /*context*/) {
  const bool is_time_up = number == SIGALRM &&
                          (has_thread_timer ? info->si_code == SI_TIMER : info->si_code != SI_USER);
  if (this_thread() == guarded_thread) {
    if (sigjmp_buf* place = number != SIGALRM || is_time_up ? escape.exchange(nullptr) : nullptr) {
      siglongjmp(*place, number);
    }
    return;
  }
  if (is_time_up && !has_thread_timer) {
    syscall(SYS_tgkill, getpid(), guarded_thread.load(), SIGALRM);
  }
  // Another thread's fault comes again when it returns, and by then finds the usual handler.
  while (number != SIGALRM && guarded_thread != 0) {
    pause_briefly();
  }
}

// A write to a closed pipe or past a size limit raises one of these, which must not be what the
// process dies of.
void drop_write_signals() {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGPIPE);
  sigaddset(&set, SIGXFSZ);
  const timespec no_wait{};
  while (sigtimedwait(&set, nullptr, &no_wait) > 0) {
  }
}

}  // namespace

Guard::Guard() {
  guarded_thread = this_thread();
  sigset_t mask;
  sigfillset(&mask);
  pthread_sigmask(SIG_SETMASK, &mask, &earlier_mask_);
  // A crash's own context is on the thread's signal stack, where the next signal would overwrite
  // it.
  const stack_t stack{.ss_sp = signal_stack_.data(), .ss_size = signal_stack_.size()};
  has_own_stack_ = sigaltstack(&stack, &earlier_stack_) == 0;
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  for (size_t i = 0; i < signals.size(); ++i) {
    sigaction(signals[i], &action, &earlier_actions_[i]);
    sigdelset(&mask, signals[i]);
  }
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);

  // glibc's `timer_create` is not safe in a handler.
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGALRM;
  event.sigev_notify_thread_id = guarded_thread;
  has_thread_timer = syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer_) == 0;
}

Guard::~Guard() {
  syscall(SYS_timer_delete, timer_);
  drop_write_signals();
  for (size_t i = 0; i < signals.size(); ++i) {
    sigaction(signals[i], &earlier_actions_[i], nullptr);
  }
  if (has_own_stack_) {
    sigaltstack(&earlier_stack_, nullptr);
  }
  guarded_thread = 0;
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

void Guard::set_timer(std::chrono::milliseconds delay) const {
  const timeval time{.tv_sec = delay.count() / 1000, .tv_usec = delay.count() % 1000 * 1000};
  if (has_thread_timer) {
    const itimerspec setting{.it_value = {.tv_sec = time.tv_sec, .tv_nsec = time.tv_usec * 1000}};
    syscall(SYS_timer_settime, timer_, 0, &setting, nullptr);
  } else {
    const itimerval setting{.it_value = time};
    setitimer(ITIMER_REAL, &setting, nullptr);
  }
}

// NOLINTNEXTLINE(readability-make-member-function-const): it sets the timer that the guard owns.
Outcome Guard::run(std::chrono::milliseconds time_limit, FunctionRef<void()> work) {
  sigjmp_buf place;
  switch (sigsetjmp(place, 1)) {
    case 0:
      break;
    case SIGALRM:
      return Outcome::timed_out;
    default:
      set_timer({});
      return Outcome::faulted;
  }
  escape = &place;
  set_timer(time_limit);
  work();
  escape = nullptr;
  set_timer({});
  return Outcome::finished;
}

}  // namespace limn::debug
