#include "debug/thread.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "debug/posix/interruptions.h"

namespace limn::debug {

int this_thread() {
  return static_cast<int>(syscall(SYS_gettid));
}

bool is_thread_alive(int thread) {
  return syscall(SYS_tgkill, getpid(), thread, 0) == 0;
}

void pause_briefly() {
  constexpr int milliseconds = 5;
  const NoCancelling no_cancelling;
  poll(nullptr, 0, milliseconds);
}

ThreadInfo ThreadInfo::of_this_thread() {
  std::array<char, 17> name{};
  prctl(PR_GET_NAME, name.data(), 0, 0, 0);
  return {.process = getpid(), .thread = this_thread(), .name = FixedString<64>::of(name.data())};
}

void watch_forks(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

}  // namespace limn::debug
