#include <poll.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <map>
#include <ostream>
#include <thread>

#include "print/crash_watch.h"
#include "print/decoder.h"

// Decoding needs the heap, which a signal handler must not use. So a thread waits to do it, and the
// handler waits for that thread, but not for ever: the crash may have left a lock held.
namespace limn::print {
namespace {

constexpr std::array watched_signals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
constexpr std::chrono::seconds time_to_show(10);

struct Watch {
  std::mutex mutex;
  std::map<std::weak_ptr<Pool>, std::ostream*, std::owner_less<>> outputs;
  std::array<struct sigaction, NSIG> earlier_actions{};
  std::atomic<pid_t> process = 0;  // A child of `fork` has the handlers but not the thread.
  sem_t wake{};
  std::atomic<int> signal = 0;  // Until its prints have been shown.
};

// Never destroyed, since its thread outlives `main`.
Watch& the_watch() {
  static auto* const watch = new Watch();
  return *watch;
}

void show_all(Watch& watch) {
  const std::scoped_lock lock(watch.mutex);
  for (const auto& [weak_pool, out] : watch.outputs) {
    if (const std::shared_ptr<Pool> pool = weak_pool.lock(); pool && out != nullptr) {
      Snapshot snapshot = pool->snapshot();
      snapshot.ending = std::string("the process crashed: ") + strsignal(watch.signal);
      Access::make_log(decode(std::move(snapshot))).write(*out);
      out->flush();
    }
  }
}

void wait_for_crashes(Watch& watch) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  while (true) {
    if (sem_wait(&watch.wake) == 0) {
      show_all(watch);
      watch.signal = 0;
    }
  }
}

void on_signal(int number, siginfo_t* info, void* /*context*/) {
  constexpr std::chrono::milliseconds pause(5);
  Watch& watch = the_watch();
  const int saved_errno = errno;
  int none = 0;
  if (watch.process == getpid()) {
    if (watch.signal.compare_exchange_strong(none, number)) {
      sem_post(&watch.wake);
    }
    for (auto waited = pause; watch.signal != 0 && waited < time_to_show; waited += pause) {
      poll(nullptr, 0, pause.count());
    }
  }
  // A fault happens again on return, and then finds the earlier handler.
  sigaction(number, &watch.earlier_actions[number], nullptr);
  if (info->si_code <= 0 || number == SIGTRAP) {
    raise(number);
  }
  errno = saved_errno;
}

// PoCL has a handler that carries on after a division by zero, which then is no crash.
void start(Watch& watch) {
  if (watch.process.exchange(getpid()) != getpid()) {
    sem_init(&watch.wake, 0, 0);
    std::thread(wait_for_crashes, std::ref(watch)).detach();
  }
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : watched_signals) {
    struct sigaction current{};
    sigaction(number, nullptr, &current);
    const bool is_handled =
        current.sa_handler == SIG_IGN || (number == SIGFPE && current.sa_handler != SIG_DFL);
    if (current.sa_sigaction != on_signal && !is_handled) {
      sigaction(number, &action, &watch.earlier_actions[number]);
    }
  }
}

}  // namespace

std::ostream* show_on_crash(const std::shared_ptr<Pool>& pool, std::ostream* out) {
  Watch& watch = the_watch();
  const std::scoped_lock lock(watch.mutex);
  std::erase_if(watch.outputs, [](const auto& entry) { return entry.first.expired(); });
  if (out != nullptr) {
    start(watch);
  }
  return std::exchange(watch.outputs[pool], out);
}

SignalStack::SignalStack() {
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) != 0) {
    memory_ = std::make_unique_for_overwrite<decltype(memory_)::element_type>();
    stack = {.ss_sp = memory_->data(), .ss_size = memory_->size()};
    sigaltstack(&stack, nullptr);
  }
}

SignalStack::~SignalStack() {
  const stack_t none{.ss_flags = SS_DISABLE};
  if (memory_) {
    sigaltstack(&none, nullptr);
  }
}

}  // namespace limn::print
