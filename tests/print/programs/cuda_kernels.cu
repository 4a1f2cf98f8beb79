// Usage: cuda_kernels KERNEL BLOCKS LANES [n=2] [bytes=SIZE] [cores=LIST] [lanes=LIST]. It runs a
// kernel and saves its prints as "run". The exit code is 3 if the kernel did not finish.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <limn/print_cuda.hpp>

#include <cmath>
#include <map>

#include "every_print.c"

using Kernel = void (*)(limn_print_buffer*, float*, int);

// In cuda_trap.cu, which has a `limn_cuda_output()` of its own.
__global__ void trap(limn_print_buffer*, float*, int n);

__device__ unsigned global_id() {
  return (blockIdx.x * blockDim.x) + threadIdx.x;
}

// 256 blocks of 256 lanes print every value of both types.
__global__ void halves(limn_print_buffer* out, float*, int) {
  __shared__ __half narrow[256];
  __shared__ __nv_bfloat16 wide[256];
  narrow[threadIdx.x] = __ushort_as_half(global_id());
  wide[threadIdx.x] = __ushort_as_bfloat16(global_id());
  __syncthreads();
  LIMN_PRINT(out, " half: ", narrow[threadIdx.x]);
  LIMN_PRINT(out, " bfloat: ", wide[threadIdx.x]);
  LIMN_CHECK_FINITE(out, " bad half: ", &narrow[threadIdx.x], 1);
  LIMN_CHECK_FINITE(out, " bad bfloat: ", &wide[threadIdx.x], 1);
  if (threadIdx.x == 0) {
    LIMN_PRINT_TENSOR(out, " halves: ", narrow, 256);
    LIMN_PRINT_TENSOR(out, " bfloats: ", wide, 256);
  }
}

__constant__ double thirds[2] = {1.0 / 3, -2.0 / 3};

__global__ void types(limn_print_buffer* out, float*, int n) {
  const signed char bytes[4] = {0, -128, 127, static_cast<signed char>(n)};
  LIMN_PRINTF(out, "{} {} {} {} {} {} {}", n == 2, bytes[1], static_cast<unsigned short>(-n),
              0U - n, -(1LL << 62) * n, 0ULL - n, reinterpret_cast<int*>(0x1234567800ULL * n));
  LIMN_PRINT_TENSOR(out, " constant: ", thirds, n);
  LIMN_PRINT_TENSOR(out, " unaligned: ", bytes + 1, 3);
}

// Neighbouring lanes take different branches, and write records of different sizes.
__global__ void crowd(limn_print_buffer*, float*, int n) {
  const unsigned id = global_id();
  for (unsigned round = 0; round < n; ++round) {
    const unsigned row[5] = {id, round, id + 2, id + 3, id + 4};
    if ((id + round) % 2 == 0) {
      LIMN_PRINTF(limn_cuda_output(), "{} {}", id, round);
    } else {
      LIMN_PRINT_TENSOR(limn_cuda_output(), " row: ", row, 2 + (id % 4));
    }
  }
}

// Records above 16 KiB take their room in another way.
__global__ void large(limn_print_buffer* out, float*, int n) {
  const unsigned id = global_id();
  LIMN_PRINT_STRIDED(out, " id: ", &id, (n), (0));
}

__global__ void place(limn_print_buffer* out, float*, int) {
  LIMN_PRINTF(out, "{} {} {} {} {} {}", blockIdx.z, blockIdx.y, blockIdx.x, threadIdx.z,
              threadIdx.y, threadIdx.x);
}

__global__ void late_assert(limn_print_buffer* out, float*, int n) {
  for (int round = 0; round < n; ++round) {
    LIMN_PRINT(out, " round: ", round);
  }
  __syncthreads();
  LIMN_DEVICE_ASSERT(out, threadIdx.x != 77, "one lane");
  LIMN_DEVICE_ASSERT(out, n < 0, "every lane");
}

__global__ void one_nan(limn_print_buffer* out, float*, int n) {
  const float x = sqrtf(fabsf(static_cast<float>(global_id()) - n) - 0.5f);
  LIMN_CHECK_FINITE(out, " x: ", &x, 1);
}

__device__ unsigned arrived;

// The last lane to have printed makes the illegal access.
__global__ void fault(limn_print_buffer* out, float*, int n) {
  LIMN_PRINT(out, " before: ", global_id());
  if (atomicAdd(&arrived, 1) + 1 == gridDim.x * blockDim.x) {
    *reinterpret_cast<volatile int*>(sizeof(int) * n) = 0;
  }
}

// The first lane to have printed does, while the others are still writing.
__global__ void stampede(limn_print_buffer* out, float*, int n) {
  LIMN_PRINT(out, " before: ", global_id());
  *reinterpret_cast<volatile int*>(sizeof(int) * n) = 0;
}

__device__ unsigned long long nanoseconds() {
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// It runs until the host clears `a[0]`, or for 5 s, so that a failing test leaves the GPU free.
__global__ void spin(limn_print_buffer* out, float* a, int) {
  LIMN_PRINT(out, " before: ", global_id());
  const unsigned long long start = nanoseconds();
  while (*static_cast<volatile float*>(a) != 0 && nanoseconds() - start < 5'000'000'000) {
  }
  LIMN_PRINT(out, " after: ", global_id());
}

// Three lengths are parted by commas.
dim3 parse_size(const char* text) {
  dim3 size;
  std::sscanf(text, "%u,%u,%u", &size.x, &size.y, &size.z);
  return size;
}

std::size_t volume(dim3 size) {
  return std::size_t{size.x} * size.y * size.z;
}

// What a program may do after a time-out, none of which may wait for the kernel.
void outlive(std::unique_ptr<limn::CudaPrintBuffers> buffers, float* a, cudaStream_t stream) {
  buffers.reset();
  try {
    limn::CudaPrintBuffers too_soon(1);
  } catch (const std::runtime_error& error) {
    std::cout << error.what() << '\n';
  }
  a[0] = 0;
  std::cout << cudaGetErrorName(cudaStreamSynchronize(stream)) << '\n';
  limn::CudaPrintBuffers next(1);
  crowd<<<1, 1>>>(nullptr, a, 1);
  next.wait();
  next.save("next");
}

int main(int count, char** words) {
  const std::map<std::string, Kernel> kernels = {{"every_print", every_print},
                                                 {"halves", halves},
                                                 {"types", types},
                                                 {"crowd", crowd},
                                                 {"large", large},
                                                 {"place", place},
                                                 {"late_assert", late_assert},
                                                 {"one_nan", one_nan},
                                                 {"fault", fault},
                                                 {"stampede", stampede},
                                                 {"trap", trap},
                                                 {"spin", spin}};
  const Kernel kernel = kernels.at(words[1]);
  const dim3 grid = parse_size(words[2]);
  const dim3 block = parse_size(words[3]);
  std::map<std::string, std::string> options = {{"n", "2"}, {"bytes", "16384"}};
  for (const std::string word : std::vector<char*>(words + 4, words + count)) {
    options[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  }

  const float values[] = {0.5f, 1, 2, 3, 4, INFINITY};
  float* a = nullptr;
  cudaStream_t stream = nullptr;
  cudaHostAlloc(&a, sizeof values, cudaHostAllocMapped);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  auto buffers =
      std::make_unique<limn::CudaPrintBuffers>(volume(grid), std::stoul(options["bytes"]));
  buffers->select_cores(options["cores"]);
  buffers->select_lanes(options["lanes"]);

  // The second launch shows that the GPU keeps nothing of the first.
  for (int launch = 0; launch < 2; ++launch) {
    std::copy(std::begin(values), std::end(values), a);
    buffers->clear();
    kernel<<<grid, block, 0, stream>>>(buffers->argument(), a, std::stoi(options["n"]));
    // A kernel that spins gets its short limit once it has printed.
    while (kernel == spin && cudaStreamQuery(stream) == cudaErrorNotReady &&
           buffers->decode().records().size() < volume(grid) * volume(block)) {
    }
    const limn::KernelState state =
        buffers->wait({std::chrono::milliseconds(kernel == spin ? 50 : 120'000)}, stream);
    buffers->save("run");
    if (state.status == limn::KernelState::Status::timed_out) {
      outlive(std::move(buffers), a, stream);
    }
    if (!state) {
      return 3;
    }
  }
}
