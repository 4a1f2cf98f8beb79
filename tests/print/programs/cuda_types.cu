// Prints CUDA's own types, and saves that as "run". One function serves the device and the host.
// The host runs it, so no GPU is needed.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <limn/print_cuda.hpp>

#include <string>

// Prints each 8-bit float beside the `float` that CUDA takes it for.
template <typename Narrow>
__host__ __device__ void print_all(limn_print_buffer* out) {
  for (int bits = 0; bits < 256; ++bits) {
    Narrow value;
    value.__x = static_cast<__nv_fp8_storage_t>(bits);
    LIMN_PRINTF(out, "{} {}", value, static_cast<double>(static_cast<float>(value)));
  }
}

__host__ __device__ void print_types(limn_print_buffer* out) {
  const float3 points[2] = {{1, 2, 3}, {4, 5, 6}};
  const float4 four = {0.5f, -1, 2, 448};
  LIMN_PRINT(out, "vector", four);
  LIMN_PRINT(out, "vector", make_char3(-1, 2, 3));
  LIMN_PRINT(out, "vector", make_double2(0.1, 1e100));
  LIMN_PRINT(out, "vector", dim3(7, 8));
  LIMN_PRINT(out, "vector", __floats2half2_rn(1.5f, -2));
  LIMN_PRINT(out, "vector", __floats2bfloat162_rn(1.5f, -2));
  LIMN_PRINT(out, "vector", __nv_fp8x4_e4m3(four));
  LIMN_PRINT(out, "vector", __nv_fp8x2_e5m2(make_float2(1.5f, -2)));
  LIMN_PRINT_TENSOR(out, "vector", points, 2);
  print_all<__nv_fp8_e4m3>(out);
  print_all<__nv_fp8_e5m2>(out);
  print_all<__nv_fp8_e8m0>(out);
}

__global__ void kernel(const char* name) {
  LIMN_PRINTF(limn_cuda_output(), "{} on {}", name, threadIdx);
  print_types(limn_cuda_output());
}

int main() {
  limn::PrintBuffers buffers(1, 1 << 16);
  LIMN_PRINT(buffers.core(0), "string", std::string("on the host"));
  print_types(buffers.core(0));
  buffers.save("run");
}
