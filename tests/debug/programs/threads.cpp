#include <limn/debug.hpp>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <fstream>
#include <mutex>
#include <string>
#include <thread>
#define APART __attribute__((noinline))
#define STAY asm volatile("" ::: "memory")
using namespace limn::debug;

int* volatile nowhere;
int never_written[2];
std::mutex held;
std::atomic<int> started;
std::atomic<int> urgent_signals;

APART void idle() {
  char byte;
  started = read(never_written[0], &byte, 1);  // idle
}

APART void wait_for_lock() {
  held.lock();  // lock
  STAY;
}

sigset_t block_signals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  return all;
}

void deaf() {
  block_signals();
  idle();
}

void take_signals() {
  const sigset_t all = block_signals();
  int number = 0;
  sigwait(&all, &number);
  _exit(number);
}

void leave_when_woken() {
  pause();
  _exit(0);
}

// The parent of `vfork` takes no signal until its child has gone, which is when the process has.
void stuck() {
  if (vfork() == 0) {
    char byte;
    close(never_written[1]);
    _exit(read(never_written[0], &byte, 1));
  }
}

void wait_until_last_thread_sleeps() {
  int asleep = 0;
  while (asleep < 3) {
    usleep(1000);
    std::string id, command, state;
    std::ifstream("/proc/self/task/" + std::to_string(started) + "/stat") >> id >> command >> state;
    asleep = state == "S" || state == "D" ? asleep + 1 : 0;
  }
}

void start(const char* name, void (*function)()) {
  started = 0;
  std::thread([=] {
    pthread_setname_np(pthread_self(), name);
    started = syscall(SYS_gettid);
    function();
  }).detach();
  wait_until_last_thread_sleeps();
}

void on_quit(int) {
  print_all_threads(1);  // handler
  STAY;
}

int main(int count, char** words) {
  const std::string what = words[1];
  held.lock();
  if (pipe(never_written) != 0) {
    return 9;
  }
  for (int i = 2; i < count; ++i) {
    const std::string name = words[i];
    start(words[i], name == "worker"   ? idle
                    : name == "locker" ? wait_for_lock
                    : name == "deaf"   ? deaf
                    : name == "taker"  ? take_signals
                    : name == "leaver" ? leave_when_woken
                                       : stuck);
  }
  if (what == "capture") {
    signal(SIGURG, [](int) { ++urgent_signals; });
    const AllThreads threads = capture_all_threads();  // capture
    raise(SIGURG);
    std::fputs(threads.to_string().c_str(), stdout);
    return threads.complete() && threads[0].id == getpid() && urgent_signals == 1 ? 0 : 1;
  }
  if (what == "fork") {
    std::thread([] { capture_all_threads(std::chrono::seconds(60)); }).detach();
    struct sigaction action{};
    while (action.sa_handler == SIG_DFL) {
      sigaction(SIGURG, nullptr, &action);
    }
    int status = 0;
    if (fork() == 0) {
      sigaction(SIGURG, nullptr, &action);
      _exit(action.sa_handler == SIG_DFL && capture_all_threads().complete() ? 0 : 1);
    }
    wait(&status);
    _exit(status != 0);
  }
  if (what == "other-user") {
    if (geteuid() == 0 ? setuid(65534) : prctl(PR_SET_DUMPABLE, 0)) {
      return 9;
    }
    wait_until_last_thread_sleeps();
    print_all_threads(1);
    return 0;
  }
  if (what == "signal") {
    signal(SIGQUIT, on_quit);
    return raise(SIGQUIT);
  }
  if (what == "together") {
    std::atomic<int> answers = 0;
    const auto ask = [&] {
      for (int round = 0; round < 10; ++round) {
        for (const ThreadTrace& thread : capture_all_threads(std::chrono::seconds(60))) {
          answers += thread.name == "worker" && thread.trace.frames()[0].function == "idle";
        }
        release_caches();
      }
    };
    std::thread other(ask);
    ask();
    other.join();
    return std::printf("%d\n", answers.load()) < 0;
  }
  if (what != "preloaded") {
    CrashOptions options;
    options.json = what == "json";
    options.all_threads = what != "default";
    options.time_limit = std::chrono::seconds(what == "addresses" ? 0 : 60);
    install_crash_handler(options);
  }
  *nowhere = 1;  // fault
}
