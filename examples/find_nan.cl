// Each work-item checks its result. Only a bad one is recorded, and only its group takes a buffer.
#include <limn/device/print.h>

__kernel void normalize_values(__global limn_print_buffer* out, __global float* x) {
  const size_t i = get_global_id(0);
  x[i] = x[i] / fabs(x[i]);
  LIMN_CHECK_FINITE(out, " x: ", &x[i], 1);
}
