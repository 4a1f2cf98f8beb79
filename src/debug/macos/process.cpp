#include <mach/mach.h>
#include <poll.h>
#include <pthread.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <cerrno>

#include "debug/side_stack.h"
#include "debug/thread.h"
#include "limn/debug.hpp"

namespace limn::debug {

int this_thread() {
  return static_cast<int>(pthread_mach_thread_np(pthread_self()));
}

bool is_thread_alive(int thread) {
  return pthread_from_mach_thread_np(static_cast<mach_port_t>(thread)) != nullptr;
}

void pause_briefly() {
  constexpr int milliseconds = 5;
  poll(nullptr, 0, milliseconds);
}

ThreadInfo ThreadInfo::of_this_thread() {
  std::array<char, 64> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return {.process = getpid(), .thread = this_thread(), .name = FixedString<64>::of(name.data())};
}

void watch_forks(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

// A thread has at least 512 KiB, and libc++'s demangler keeps its tree on the heap.
void on_side_stack(FunctionRef<void()> work) {
  work();
}

bool install_crash_handler(const CrashOptions& /*options*/) noexcept {
  errno = ENOSYS;
  return false;
}

}  // namespace limn::debug

bool limn_prepare_thread() {
  return true;
}

bool limn_is_debugger_attached() {
  std::array<int, 4> name = {CTL_KERN, KERN_PROC, KERN_PROC_PID, getpid()};
  kinfo_proc process{};
  size_t size = sizeof process;
  return sysctl(name.data(), name.size(), &process, &size, nullptr, 0) == 0 &&
         (process.kp_proc.p_flag & P_TRACED) != 0;
}
