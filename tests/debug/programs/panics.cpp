#include <limn/debug.hpp>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <thread>
using limn::debug::panic;

__attribute__((noinline)) void inner(int which) {
  if (which == 0) {
    panic("first");  // first
  }
  if (which == 1) {
    panic("first");  // second
  }
  LIMN_ASSERT(which != 2 && which < 9);                                    // plain
  LIMN_ASSERT(which != 3, "tile " + std::to_string(which) + " is empty");  // worded
  if (which == 4) {
    panic(std::string("a\0b\x1b[2J\nnext\n", 13));
  }
}

void require(bool holds, limn::debug::Location where = limn::debug::Location::current()) {
  if (!holds) {
    panic("required", where);
  }
}
sigjmp_buf again;

int main(int count, char** words) {
  const int which = std::atoi(words[1]);
  limn::debug::CrashOptions options;
  options.json = count > 2 && words[2][0] == 'j';
  options.descriptor = options.json ? 1 : 2;
  if (count > 2) {
    limn::debug::install_crash_handler(options);
  }
  require(which != 5);  // required
  if (which == 6) {
    static std::atomic<int> ready;
    for (int i = 0; i < 4; ++i) {
      std::thread([] {
        for (++ready; ready < 4;) {
        }
        inner(0);
      }).detach();
    }
    while (true) {
    }
  }
  if (which == 7 && sigsetjmp(again, 1) == 0) {
    std::signal(SIGABRT, [](int) {
      std::signal(SIGABRT, SIG_DFL);
      siglongjmp(again, 1);
    });
    inner(0);
  }
  inner(which % 7);  // main
}
