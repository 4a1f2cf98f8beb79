// The tiled matrix product in CUDA, with a block for each tile and a thread for each element. The
// kernel has no parameter for the prints.
#include <limn/print_cuda.hpp>

#include "matrices.hpp"

constexpr int tile = 4;

__global__ void multiply(const float* a, const float* b, float* c, int n) {
  __shared__ float sums[tile][tile];
  const int row = (blockIdx.y * tile) + threadIdx.y;
  const int column = (blockIdx.x * tile) + threadIdx.x;
  LIMN_DEVICE_ASSERT(limn_cuda_output(), row < n && column < n, "the grid is too large");
  float sum = 0;
  for (int k = 0; k < n; ++k) {
    sum += a[(row * n) + k] * b[(k * n) + column];
  }
  LIMN_CHECK_FINITE(limn_cuda_output(), " sum: ", &sum, 1);
  c[(row * n) + column] = sum;
  sums[threadIdx.y][threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x == 0 && threadIdx.y == 0) {
    LIMN_PRINT_TENSOR(limn_cuda_output(), " c: ", &sums[0][0], tile, tile);
  }
}

float* copy_to_device(const std::vector<float>& values) {
  float* copy = nullptr;
  cudaMalloc(&copy, Matrices::bytes);
  cudaMemcpy(copy, values.data(), Matrices::bytes, cudaMemcpyHostToDevice);
  return copy;
}

int main() try {
  Matrices matrices;
  limn::CudaPrintBuffers buffers(Matrices::tiles);
  float* product = copy_to_device(matrices.c);
  const dim3 grid(Matrices::n / tile, Matrices::n / tile);
  multiply<<<grid, dim3(tile, tile)>>>(copy_to_device(matrices.a), copy_to_device(matrices.b),
                                       product, Matrices::n);
  if (!buffers.wait()) {
    return 1;
  }
  cudaMemcpy(matrices.c.data(), product, Matrices::bytes, cudaMemcpyDeviceToHost);
  finish(buffers, matrices);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
