#include <limn/debug.hpp>
#include <windows.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <vector>

#define APART __attribute__((noinline))
#define STAY asm volatile("" ::: "memory")

using namespace limn::debug;

int* volatile nowhere;
void (*volatile no_function)();
volatile int zero;

__attribute__((always_inline)) inline void store(int value) {
  *nowhere = value;  // store
}

template <int Size>
APART void recurse(int depth) {
  volatile char room[Size];
  room[0] = depth;
  if (depth >= 0) {
    recurse<Size>(depth + 1);
  }
  room[1] = room[0];
}

APART int print_trace() {
  std::fputs(capture().to_string().c_str(), stderr);  // print_trace
  return 0;
}

APART void fail(const std::string& what) {
  if (what == "fault") {
    store(1);  // fault
  }
  if (what == "null-call") {
    no_function();  // null-call
  }
  if (what == "divide") {
    zero = static_cast<int>(what.size()) / zero;  // divide
  }
  if (what == "abort") {
    std::abort();  // abort
  }
  if (what == "throw") {
    throw std::runtime_error("no such tile");  // throw
  }
  if (what == "break") {
    breakpoint();  // break
  }
  if (what == "raise") {
    RaiseException(0xe0001234, EXCEPTION_NONCONTINUABLE, 0, nullptr);  // raise
  }
  if (what == "panic") {
    panic("lost");  // panic
  }
  if (what == "overflow") {
    recurse<200>(0);  // overflow
  }
  if (what == "large-frames") {
    recurse<20000>(0);  // large-frames
  }
  if (what == "locked") {
    HeapLock(GetProcessHeap());
    store(2);  // locked
  }
  STAY;
}

APART void use_plugin(const char* path) {
  const HMODULE plugin = LoadLibraryA(path);
  void* found = reinterpret_cast<void*>(GetProcAddress(plugin, "call_back"));
  reinterpret_cast<int (*)(int (*)())>(found)(print_trace);  // use_plugin
  FreeLibrary(plugin);
}

void break_dbghelp(const char* code) {
  const auto start = GetProcAddress(LoadLibraryA("dbghelp.dll"), "SymInitializeW");
  WriteProcessMemory(GetCurrentProcess(), reinterpret_cast<void*>(start), code, 2, nullptr);
}

int main(int count, char** words) {
  const std::string what = words[1];
  const auto has = [](const char* name) { return std::getenv(name) != nullptr; };
  if (has("EARLIER")) {
    SetUnhandledExceptionFilter([](EXCEPTION_POINTERS*) -> LONG { ExitProcess(42); });
  }
  if (has("VECTORED")) {
    AddVectoredExceptionHandler(1, [](EXCEPTION_POINTERS* exception) -> LONG {
      if (exception->ExceptionRecord->ExceptionCode == EXCEPTION_ACCESS_VIOLATION) {
        ExitProcess(print_trace());
      }
      return EXCEPTION_CONTINUE_SEARCH;
    });
  }
  if (has("MOVE")) {
    MoveFileA(words[0], "moved.exe");
  }
  CrashOptions options;
  if (has("HURRY")) {
    options.time_limit = std::chrono::milliseconds(300);
    break_dbghelp("\xeb\xfe");  // A jump to itself.
  }
  if (has("FAULTY")) {
    break_dbghelp("\x0f\x0b");  // An illegal instruction.
  }
  options.json = has("JSON");
  options.descriptor = has("CLOSED") ? 57 : 2;
  if (has("READ_ONLY")) {
    options.descriptor = fileno(std::fopen(words[0], "r"));
  }
  if (!install_crash_handler(options)) {
    return errno;
  }
  try {
    throw 1;
  } catch (int) {
  }
  for (int index = 2; what == "plugin" && index < count; ++index) {
    MoveFileA("plugin.dll", ("old" + std::to_string(index)).c_str());
    CopyFileA(words[index], "plugin.dll", FALSE);
    use_plugin("plugin.dll");  // main-plugin
  }
  std::vector<std::thread> workers;
  while (has("WORKERS") && workers.size() < 3) {
    workers.emplace_back([&] {
      prepare_thread();
      fail(what);
      STAY;
    });
  }
  for (std::thread& worker : workers) {
    worker.join();
  }
  fail(what);  // main
  STAY;
}
