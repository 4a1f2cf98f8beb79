#include <alloca.h>
#include <limn/debug.hpp>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#define APART __attribute__((noinline))
#define STAY asm volatile("" ::: "memory")
using namespace limn::debug;
Backtrace saved;

APART void take() {
  saved = capture();  // take
  STAY;
}

__attribute__((always_inline)) inline void innermost() {
  take();  // innermost
}

namespace grid {
template <class T>
struct Tile {
  __attribute__((always_inline)) void fill(T, int) {
    innermost();  // fill
  }
};
}  // namespace grid

APART void inlined() {
  grid::Tile<float>().fill(1, 2);  // inlined
  STAY;
}

APART void growing(int size) {
  char* room = (char*)alloca(size);
  asm volatile("" ::"r"(room));
  take();  // growing
  STAY;
}

APART void aligned(int size) {
  alignas(256) char room[256];
  char more[size];
  asm volatile("" ::"r"(room), "r"(more));
  growing(size);  // aligned
  STAY;
}

APART void huge() {
  char room[600000];
  asm volatile("" ::"r"(room));
  aligned(getpid() % 8 + 40);  // huge
  STAY;
}

APART void descend(int depth) {
  if (depth == 0) {
    take();
  } else {
    descend(depth - 1);
  }
  STAY;
}

APART int compare(const void*, const void*) {
  take();  // compare
  STAY;
  return 0;
}

APART void sorting() {
  int items[2] = {};
  qsort(items, 2, sizeof(int), compare);  // sorting
  STAY;
}

APART void worker() {
  take();  // worker
  getpid();
}

APART void handler(int) {
  take();  // handler
  STAY;
}

APART void raising() {
  raise(SIGUSR1);  // raising
  STAY;
}

APART void branches(int which) {
  if (which == 1) {
    saved = capture();  // first-branch
    return;
  }
  STAY;
  if (which == 2) {
    saved = capture();  // second-branch
    return;
  }
}

APART void corrupting(unsigned long junk, bool in_return) {
  void** slot = (void**)__builtin_frame_address(0);
  void* own = __builtin_return_address(0);
  for (slot -= 2; *slot != own;) {
    ++slot;
  }
  if (!in_return) {
    --slot;
  }
  void* was = *slot;
  *slot = junk == 1 ? (void*)slot : (void*)junk;
  take();  // corrupting
  *slot = was;
  STAY;
}

APART void victim(unsigned long junk, bool in_return) {
  void* room = alloca(junk % 8 + 8);
  asm volatile("" ::"r"(room));
  corrupting(junk, in_return);  // victim
  STAY;
}

int main(int, char** words) {
  const std::string what = words[1];
  static char stack[1 << 16];
  // The second time round, the unwinder has learned its shortcuts.
  Backtrace first;
  for (volatile int round = 0; round < 2; round = round + 1) {
    first = saved;
    if (what == "inlined" || what == "fields") {
      inlined();  // main-inlined
    }
    if (what == "shapes") {
      huge();  // main-shapes
    }
    if (what == "deep") {
      descend(atoi(words[2]));
    }
    if (what == "sort") {
      sorting();  // main-sort
    }
    if (what == "thread") {
      std::thread(worker).join();
    }
    if (what == "branch") {
      branches(atoi(words[2]));
    }
    if (what == "corrupt") {
      victim(strtoul(words[2], nullptr, 0), words[3][0] == 'r');
    }
    if (what == "signal") {
      stack_t other{stack, 0, sizeof stack};
      sigaltstack(&other, nullptr);
      struct sigaction action{};
      action.sa_handler = handler;
      action.sa_flags = atoi(words[2]) ? SA_ONSTACK : 0;
      sigaction(SIGUSR1, &action, nullptr);
      raising();  // main-signal
    }
#ifdef __GLIBC__
    if (what == "fiber") {
      ucontext_t here, fiber;
      getcontext(&fiber);
      fiber.uc_stack = {stack, 0, sizeof stack};
      fiber.uc_link = &here;
      makecontext(&fiber, worker, 0);
      swapcontext(&here, &fiber);
    }
#endif
  }
  if (first != saved) {
    return 3;
  }
  if (what == "fields") {
    for (const limn::StackFrame& frame : saved.frames()) {
      printf("%s %s %d %#lx %s %#lx %s\n", frame.linkage_name.c_str(), frame.file.c_str(),
             frame.inlined, frame.address, frame.module.c_str(), frame.module_offset,
             frame.build_id.c_str());
    }
    return 0;
  }
  TraceOptions options;
  options.full = getenv("FULL");
  options.addresses = getenv("ADDRESSES");
  printf("%s%s", saved.to_string(options).c_str(), saved.truncated() ? "truncated\n" : "");
  saved.print(2, options);
}
