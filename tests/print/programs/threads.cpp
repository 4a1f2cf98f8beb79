// A kernel on threads that hangs or crashes after it has printed.
#include <limn/debug.hpp>
#include <limn/print.hpp>
#include <unistd.h>

int dive(int depth) {
  volatile char room[100] = {};
  return depth < 0 ? 0 : dive(depth + 1) + room[0];
}

int main(int count, char** words) {
  const std::string what = words[1];
  if (count > 2) {
    limn::debug::install_crash_handler();
  }
  limn::PrintBuffers buffers(1);
  const auto kernel = [what](limn_print_buffer* out, size_t) {
    LIMN_PRINT(out, " before: ", 7);
    if (what == "fault") {
      *(volatile int*)8 = 0;
    }
    if (what == "abort") {
      abort();
    }
    if (what == "overflow") {
      dive(0);
    }
    pause();
  };
  return buffers.run(kernel, {std::chrono::seconds(what == "hang" ? 2 : 200)}) ? 0 : 3;
}
