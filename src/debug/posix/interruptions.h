#pragma once

#include <pthread.h>
#include <signal.h>

namespace limn::debug {

// `write` and `open` act on a pending `pthread_cancel`, which would unwind through a report.
class NoCancelling {
 public:
  NoCancelling() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &earlier_); }
  ~NoCancelling() { pthread_setcancelstate(earlier_, nullptr); }
  NoCancelling(const NoCancelling&) = delete;
  NoCancelling& operator=(const NoCancelling&) = delete;

 private:
  int earlier_ = PTHREAD_CANCEL_ENABLE;
};

// For a handler that leaves its signal stack: the kernel takes that stack to be free then, and
// would put the next signal's frame over the handler's own.
class NoSignals {
 public:
  NoSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier_);
  }
  ~NoSignals() { pthread_sigmask(SIG_SETMASK, &earlier_, nullptr); }
  NoSignals(const NoSignals&) = delete;
  NoSignals& operator=(const NoSignals&) = delete;

 private:
  sigset_t earlier_{};
};

}  // namespace limn::debug
