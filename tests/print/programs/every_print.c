// Every macro, in code that is C, C++, OpenCL C and CUDA at once.
#include <limn/device/print.h>

#if defined(__OPENCL_C_VERSION__)
#define KERNEL __kernel
#elif defined(__CUDACC__)
#define KERNEL __global__
#else
#define KERNEL
typedef float __attribute__((vector_size(8))) float2;
#endif

KERNEL void every_print(LIMN_GLOBAL limn_print_buffer* out, LIMN_GLOBAL float* a, int n) {
  const short shorts[1][1][5] = {{{1, -2, 3, -4, 5}}};
  const limn_bfloat16 one = {0x3f80};
  const limn_fp8_e4m3 largest[2] = {{0x7e}, {0x7f}};
  const float2 pair = {1.5f, -2};
  LIMN_PRINT(out, " n: ", -n);
  LIMN_PRINT_HEX(out, " mask: ", n & 0xff);
  LIMN_PRINT(out, " one: ", one);
  LIMN_PRINT_TENSOR(out, " a: ", a, 2, 3);
  a[0] = a[n];
  LIMN_PRINT_TENSOR_HEX(out, " shorts: ", shorts, 5);
  LIMN_PRINT_STRIDED(out, " turned: ", a, (3, n), (1, 3));
  LIMN_PRINT_STRIDED_HEX(out, " odd: ", shorts, (n), (2));
  LIMN_PRINTF(out, "{} {:x} {} {{}}", a[1], n, (char)n);
  LIMN_PRINTF(out, "no values");
  LIMN_PRINT(out, " phase: ", n > 1 ? "load" : "store");
  LIMN_PRINT(out, " pair: ", pair);
  LIMN_PRINT_TENSOR(out, " pairs: ", &pair, 1);
  LIMN_PRINT_TENSOR(out, " fp8: ", largest, 2);
  LIMN_PRINTF(out, "{:>4}{:6.2f}{}{}{}{}{}{}{:03}", "ab", pair, largest[0], 4, 5, 6, 7, 8, n);
  LIMN_CHECK_FINITE(out, " fp8: ", largest, 2);
  LIMN_CHECK_FINITE(out, " a: ", a, 3 * n);
  LIMN_DEVICE_ASSERT(out, n > 2, "too few");
}
