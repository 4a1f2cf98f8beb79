// Makes one print of each kind. It saves them as a dump, and writes the bare buffer of a board.
#include <limn/print.hpp>

#include <cmath>
#include <cstdio>

static void kernel(limn_print_buffer* out, int n) {
  const float a[2] = {0.5f, INFINITY};
  LIMN_PRINT(out, " n: ", n);
  LIMN_PRINT_HEX(out, " mask: ", uint8_t{255});
  LIMN_PRINTF(out, "{} {:x} {} {} {} {} {} {}", 1, 2, 3.5, 4L, 5U, 6.0f, true, (void*)0x1000);
  LIMN_PRINT_TENSOR(out, " a: ", a, 2);
  LIMN_CHECK_FINITE(out, " a: ", a, 2);
  LIMN_DEVICE_ASSERT(out, n > 2, "too few");
#if RELEASE >= 2
  LIMN_PRINTF(out, "{:<6}{:6.2f}", "load", 3.14159f);
#endif
}

int main() {
  limn::PrintBuffers buffers(/*cores=*/4);
  kernel(buffers.core(3), -2);
  buffers.save("dump.limnprint");

  static uint32_t memory[LIMN_PRINT_BUFFER_BYTES(768) / 4];
  kernel(limn_print_init(memory, sizeof memory, 3), -2);
  std::fwrite(memory, sizeof memory, 1, stdout);
}
