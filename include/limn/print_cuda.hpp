#pragma once

#include <cuda_runtime.h>

#include <atomic>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "limn/print.hpp"

namespace limn {

namespace detail {

/// Each CUDA source file has a variable for the buffers, and a function here that sets it.
inline std::vector<cudaError_t (*)(limn_print_buffer*)>& cuda_output_setters() {
  static std::vector<cudaError_t (*)(limn_print_buffer*)> setters;
  return setters;
}

}  // namespace detail

/// Print buffers for the blocks of CUDA kernels. They are in mapped host memory, which can be read
/// while a kernel hangs and after it has faulted. An error from CUDA throws `std::runtime_error`.
///
///     __global__ void scale(float* x) { LIMN_PRINT(limn_cuda_output(), " x: ", x[0]); }
///
///     limn::CudaPrintBuffers buffers(blocks);
///     scale<<<blocks, 256>>>(x);
///     if (buffers.wait()) buffers.write(std::cout);
class CudaPrintBuffers : public PrintBuffers {
 public:
  /// From now on `limn_cuda_output()` gives these buffers, on the current device.
  explicit CudaPrintBuffers(std::size_t blocks, std::size_t bytes_per_core = default_bytes_per_core,
                            std::size_t most_buffers = default_pool_size)
      : PrintBuffers(blocks, bytes_per_core, most_buffers, allocate_mapped) {
    void* address = nullptr;
    check(cudaHostGetDevicePointer(&address, pool(), 0), "cudaHostGetDevicePointer");
    on_device_ = static_cast<limn_print_buffer*>(address);
    current() = on_device_;
    check(set_output(on_device_), "cudaMemcpyToSymbol");
  }

  /// Freeing the memory would wait for a kernel that has passed its time limit, so then it is kept.
  ~CudaPrintBuffers() {
    if (is_stuck_) {
      static auto* const kept = new std::vector<std::shared_ptr<void>>();
      kept->push_back(memory());
      return;
    }
    limn_print_buffer* own = on_device_;
    if (current().compare_exchange_strong(own, nullptr)) {
      set_output(nullptr);
    }
  }

  CudaPrintBuffers(const CudaPrintBuffers&) = delete;
  CudaPrintBuffers& operator=(const CudaPrintBuffers&) = delete;

  /// For a kernel that takes the buffers as an argument.
  limn_print_buffer* argument() const { return on_device_; }

  /// Waits for all that is in the stream. A launch that was refused counts as a failure.
  KernelState wait(cudaStream_t stream = nullptr, const WaitOptions& options = {}) {
    const cudaError_t launch = cudaPeekAtLastError();
    const auto poll = [&]() -> KernelState {
      const cudaError_t status = launch != cudaSuccess ? launch : cudaStreamQuery(stream);
      if (status == cudaSuccess || status == cudaErrorNotReady) {
        return {status == cudaSuccess ? KernelState::Status::finished
                                      : KernelState::Status::running};
      }
      return {KernelState::Status::failed, cudaGetErrorString(status)};
    };
    KernelState state = PrintBuffers::wait(poll, options);
    is_stuck_ = state.status == KernelState::Status::timed_out;
    return state;
  }

 private:
  static void check(cudaError_t status, const char* call) {
    if (status != cudaSuccess) {
      throw std::runtime_error(std::string(call) + " failed: " + cudaGetErrorString(status));
    }
  }

  static std::shared_ptr<void> allocate_mapped(std::size_t bytes) {
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped), "cudaHostAlloc");
    return {memory, cudaFreeHost};
  }

  static std::atomic<limn_print_buffer*>& current() {
    static std::atomic<limn_print_buffer*> buffers{nullptr};
    return buffers;
  }

  // The copies go by the default stream, which other streams need not wait for.
  static cudaError_t set_output(limn_print_buffer* buffers) {
    cudaError_t status = cudaSuccess;
    for (const auto set : detail::cuda_output_setters()) {
      status = status != cudaSuccess ? status : set(buffers);
    }
    return status != cudaSuccess ? status : cudaStreamSynchronize(nullptr);
  }

  limn_print_buffer* on_device_ = nullptr;
  bool is_stuck_ = false;
};

}  // namespace limn

#ifdef __CUDACC__

static __device__ limn_print_buffer* limn_detail_cuda_output;

/// The buffers of the `CudaPrintBuffers` that was made last, so that a kernel needs no parameter
/// for them. It is null while there are none, and prints then do nothing.
static __device__ __forceinline__ limn_print_buffer* limn_cuda_output() {
  return limn_detail_cuda_output;
}

static cudaError_t limn_detail_set_cuda_output(limn_print_buffer* buffers) {
  return cudaMemcpyToSymbol(limn_detail_cuda_output, &buffers, sizeof buffers);
}

[[maybe_unused]] static const auto limn_detail_cuda_setter =
    limn::detail::cuda_output_setters().emplace_back(limn_detail_set_cuda_output);

#endif
