// Each work-item prints one float, in Limn's way or in OpenCL's.
#include <limn/device/print.h>

__kernel void with_limn(__global limn_print_buffer* out, const __global float* x) {
  LIMN_PRINT(out, " x: ", x[get_global_id(0)]);
}

__kernel void with_printf(__global limn_print_buffer* out, const __global float* x) {
  printf("%f\n", x[get_global_id(0)]);
}
