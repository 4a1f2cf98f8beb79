#include <fcntl.h>
#include <limn/debug.hpp>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <future>
#include <stdexcept>
#include <thread>
#include <vector>
#define APART __attribute__((noinline))
#define STAY asm volatile("" ::: "memory")
using namespace limn::debug;
#if defined(FORBID_MALLOC) && defined(__GLIBC__)
extern "C" void* __libc_malloc(size_t);
extern "C" void* __libc_calloc(size_t, size_t);
volatile bool forbidden;
extern "C" void* malloc(size_t size) {
  if (forbidden) {
    _exit(7);
  }
  return __libc_malloc(size);
}
extern "C" void* calloc(size_t n, size_t size) {
  if (forbidden) {
    _exit(7);
  }
  return __libc_calloc(n, size);
}
#else
volatile bool forbidden;
#endif
int* volatile nowhere;
void (*volatile no_function)();
char* volatile block;

__attribute__((always_inline)) inline void store(int value) {
  *nowhere = value;  // store
}

APART void fault() {
  forbidden = true;
  store(1);  // fault
  STAY;
}
APART void pong(int);

APART void ping(int n) {
  volatile char room[200];
  room[0] = n;
  if (n >= 0) {
    pong(n + 1);
  }
  room[1] = 0;
}

APART void pong(int n) {
  ping(n);
  STAY;
}

APART void overflow() {
  ping(0);  // overflow
  STAY;
}

APART void thrower() {
  std::string cleaned(99, 'x');
  throw std::runtime_error("no " + cleaned.substr(98));  // thrower
}

APART void promise() noexcept {
  thrower();  // promise
  STAY;
}

APART void fail(const std::string& what) {
  std::vector<int> items(2);
  if (what == "assert") {
    assert(what.empty());  // assert
  }
  if (what == "abort") {
    abort();  // abort
  }
  if (what == "at") {
    items.at(what.size()) = 1;  // at
  }
  if (what == "index") {
    items[what.size()] = 1;  // index
  }
  if (what == "null-call") {
    no_function();  // null-call
  }
  if (what == "strlen") {
    items[0] = strlen(block);  // strlen
  }
  if (what == "free") {
    block = (char*)malloc(5000);
    char* volatile more = (char*)malloc(5000);
    free(block);
    forbidden = more;
    free(block);  // free
  }
  if (what == "trap") {
    __builtin_trap();  // trap
  }
  if (what == "break") {
    breakpoint();  // break
  }
  if (what == "bus") {
    void* past_end = mmap(0, 9, PROT_READ, MAP_SHARED, open("empty", O_CREAT | O_RDWR, 0600), 0);
    *(volatile char*)past_end;  // bus
  }
  if (what == "int") {
    throw 42;  // int
  }
  if (what == "terminate") {
    std::terminate();  // terminate
  }
  asm volatile("" ::"r"(items.data()) : "memory");
}

void say(const char* text) {
  if (write(2, text, strlen(text)) < 0) {
    _exit(8);
  }
}

int main(int, char** words) {
  const std::string what = words[1];
  const auto has = [](const char* name) { return getenv(name) != nullptr; };
  if (has("EARLIER")) {
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int, siginfo_t* info, void*) {
      say(info->si_addr ? "?" : "earlier\n");
    };
    sigaction(SIGSEGV, &action, nullptr);
    std::set_terminate([] {
      say("earlier\n");
      abort();
    });
    signal(SIGTRAP, SIG_IGN);
  }
  CrashOptions options;
  options.json = has("JSON");
  if (has("FD")) {
    options.descriptor = atoi(getenv("FD"));
  }
  if (has("LIMIT")) {
    options.time_limit = std::chrono::milliseconds(atoi(getenv("LIMIT")));
  }
  if (!install_crash_handler(options) || !install_crash_handler(options)) {
    return errno;
  }
  if (has("FIRST") && system(getenv("FIRST")) != 0) {
    return 9;
  }
  if (has("NO_MEMORY")) {
    rlimit none{1, 1};
    setrlimit(RLIMIT_AS, &none);
  }
  std::thread([] {}).join();
  if (what == "ignored") {
    raise(SIGTRAP);
  }
  if (what == "fault") {
    fault();  // main-fault
  }
  if (what == "overflow") {
    overflow();  // main-overflow
  }
  if (what == "worker") {
    std::thread([] {
      prepare_thread();
      overflow();
      STAY;
    }).join();
  }
  if (what == "throw") {
    thrower();  // main-throw
  }
  if (what == "noexcept") {
    promise();  // main-noexcept
  }
  if (what == "rethrow") {
    try {
      thrower();  // main-rethrow
    } catch (...) {
      throw;
    }
  }
  if (what == "future") {
    std::async(std::launch::async, thrower).get();
  }
  if (what == "made") {
    try {
      thrower();
    } catch (...) {
    }
    std::rethrow_exception(std::make_exception_ptr(std::runtime_error("made")));  // made
  }
  if (what == "heap") {
    block = (char*)malloc(64);
    memset(block - 16, 0x41, 4096);
    fault();  // main-heap
  }
  if (what == "small") {
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
    pthread_create(
        &thread, &small,
        [](void*) -> void* {
          fault();
          STAY;
          return 0;
        },
        0);
    pthread_join(thread, 0);
  }
  if (what == "together") {
    static std::atomic<int> ready;
    for (int i = 0; i < 3; ++i) {
      std::thread([] {
        for (++ready; ready < 3;) {
        }
        *nowhere = 1;
      }).detach();
    }
    for (char byte; read(0, &byte, 1) > 0;) {
    }
    return 0;
  }
  if (what == "fork" && fork() == 0) {
    fault();  // main-fork
  }
  if (what == "fork") {
    int status;
    wait(&status);
    return WTERMSIG(status);
  }
  if (what == "threads") {
    for (int i = 0; i < 200; ++i) {
      std::thread([] {
        prepare_thread();
        prepare_thread();
      }).join();
    }
    return system("test $(wc -l < /proc/$PPID/maps) -lt 200") != 0;
  }
  fail(what);  // main
  STAY;
}
