#include <limn/debug.hpp>

__attribute__((noinline)) void inner() {
  limn::debug::panic("index out of range");  // inner
}

int main(int count, char**) {
  if (count > 1) {
    limn::debug::breakpoint();
  }
  inner();  // main
}
