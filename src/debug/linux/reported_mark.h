#pragma once

#include <pthread.h>
#include <signal.h>

// After its report a thread goes on to earlier handlers and to `abort`, where it must not be
// reported again. It is marked by its signal mask: SIGSTKFLT, which Linux never sends, is blocked,
// while SIGWINCH and SIGURG are not. Unlike a variable, that is seen by another copy of Limn in the
// process, and a handler that recovers with `siglongjmp` takes it off.
namespace limn::debug {

inline void add_reported_mark(sigset_t& mask) {
  sigaddset(&mask, SIGSTKFLT);
  sigdelset(&mask, SIGWINCH);
  sigdelset(&mask, SIGURG);
}

inline bool has_reported_mark(const sigset_t& mask) {
  return sigismember(&mask, SIGSTKFLT) == 1 && sigismember(&mask, SIGWINCH) == 0 &&
         sigismember(&mask, SIGURG) == 0;
}

inline sigset_t signal_mask() {
  sigset_t mask;
  pthread_sigmask(SIG_SETMASK, nullptr, &mask);
  return mask;
}

inline bool is_thread_reported() {
  return has_reported_mark(signal_mask());
}

inline void mark_thread_reported() {
  sigset_t mask = signal_mask();
  add_reported_mark(mask);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
}

}  // namespace limn::debug
