#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <utility>

#include "debug/crash.h"
#include "debug/crash_options.h"
#include "debug/descriptor_sink.h"
#include "debug/linux/kept_files.h"
#include "debug/linux/reported_mark.h"
#include "debug/linux/signal_cause.h"
#include "debug/resources.h"
#include "debug/side_stack.h"
#include "debug/turn.h"
#include "debug/uncaught.h"

namespace limn::debug {
namespace {

constinit std::array<struct sigaction, fatal_signals.size()> earlier_actions{};
constinit std::mutex installation;
constinit bool is_installed = false;

// It has its own frame so that a small signal stack need not hold it.
[[gnu::noinline]] void report_signal(std::string_view name, const siginfo_t& info,
                                     const ucontext_t& context) {
  const cpu::Frame frame = cpu::interrupted_frame(context);
  const auto cause = explain_signal(info, frame);
  report({.name = name,
          .message = cause.view(),
          .fault_address = fault_address_of(info),
          .start = &frame,
          .own_count = is_bad_jump(info, frame) ? 1U : 0U},
         installed_options().value_or(CrashOptions()));
}

// It gets the signal mask that the kernel would have given it.
void call_earlier(const struct sigaction& earlier, siginfo_t* info, ucontext_t* context) {
  sigset_t mask;
  sigorset(&mask, &context->uc_sigmask, &earlier.sa_mask);
  if ((earlier.sa_flags & SA_NODEFER) == 0) {
    sigaddset(&mask, info->si_signo);
  }
  add_reported_mark(mask);
  if ((earlier.sa_flags & SA_RESETHAND) != 0) {
    signal(info->si_signo, SIG_DFL);
  }
  sigset_t own_mask;
  pthread_sigmask(SIG_SETMASK, &mask, &own_mask);
  if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(info->si_signo, info, context);
  } else {
    earlier.sa_handler(info->si_signo);
  }
  pthread_sigmask(SIG_SETMASK, &own_mask, nullptr);
}

void on_fatal_signal(int number, siginfo_t* info, void* context) {
  const auto* fatal = std::ranges::find(fatal_signals, number, &FatalSignal::number);
  const struct sigaction& earlier = earlier_actions[fatal - fatal_signals.begin()];
  auto* interrupted = static_cast<ucontext_t*>(context);
  // Only a signal that was sent can be ignored, and `abort` does not let itself be.
  if (earlier.sa_handler == SIG_IGN && info->si_code <= 0 && number != SIGABRT) {
    return;
  }
  const bool is_reported =
      is_thread_reported() || (number == SIGABRT && has_reported_mark(interrupted->uc_sigmask));
  if (!is_reported) {
    take_turn();
    on_side_stack([&] { report_signal(fatal->name, *info, *interrupted); });
    end_turn();
  }
  const bool has_earlier = earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN;
  if (has_earlier) {
    call_earlier(earlier, info, interrupted);
  }
  // Either way the signal arrives after the return, so the core dump shows the crash and not this
  // handler. A fault that happens again also keeps its code and its address.
  signal(number, SIG_DFL);
  if (has_earlier || !will_happen_again(*info)) {
    raise(number);
  }
}

// A handler that came after ours may call ours, so a later installation leaves it in place.
void install_handlers() {
  const std::scoped_lock lock(installation);
  keep_loaded_files();
  struct sigaction action{};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  for (size_t i = 0; i < fatal_signals.size(); ++i) {
    struct sigaction current{};
    sigaction(fatal_signals[i].number, nullptr, &current);
    if (!is_installed || current.sa_handler == SIG_DFL || current.sa_handler == SIG_IGN) {
      earlier_actions[i] = current;
      sigaction(fatal_signals[i].number, &action, nullptr);
    }
  }
  if (!std::exchange(is_installed, true)) {
    install_terminate_handler();
  }
}

bool is_writable(int descriptor) {
  const int flags = fcntl(descriptor, F_GETFL);
  if (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY) {
    return true;
  }
  errno = EBADF;
  return false;
}

}  // namespace

bool install_crash_handler(const CrashOptions& options) noexcept {
  if (!is_writable(options.descriptor) || !reserve_side_stacks() || !prepare_thread()) {
    return false;
  }
  set_installed_options(options);
  reserve_address_space();
  install_handlers();
  return true;
}

}  // namespace limn::debug
