// A second source file of cuda_kernels, in which a failed assert stops the kernel.
#define LIMN_DEVICE_ON_FAILED_ASSERT() __trap()
#include <limn/print_cuda.hpp>

__global__ void trap(limn_print_buffer*, float*, int n) {
  LIMN_DEVICE_ASSERT(limn_cuda_output(), threadIdx.x < n, "too many lanes");
}
