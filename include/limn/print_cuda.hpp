#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <type_traits>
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
    const std::scoped_lock lock(shared().mutex);
    check(set_output(on_device_), "cudaMemcpyToSymbol");
    shared().outputs.push_back(on_device_);
  }

  /// `limn_cuda_output()` goes back to the newest buffers that are left.
  ~CudaPrintBuffers() {
    const std::scoped_lock lock(shared().mutex);
    std::vector<limn_print_buffer*>& outputs = shared().outputs;
    outputs.erase(std::remove(outputs.begin(), outputs.end(), on_device_), outputs.end());
    // Copying or freeing would wait for a kernel that hangs, and which still prints here.
    if (is_kernel_stuck()) {
      shared().kept.push_back(memory());
    } else {
      set_output(outputs.empty() ? nullptr : outputs.back());
    }
  }

  CudaPrintBuffers(const CudaPrintBuffers&) = delete;
  CudaPrintBuffers& operator=(const CudaPrintBuffers&) = delete;

  /// For a kernel that takes the buffers as an argument.
  limn_print_buffer* argument() const { return on_device_; }

  /// Waits for all that is in the stream. It also takes CUDA's last error, which is how a refused
  /// launch shows, so an earlier error that was never fetched counts as a failure too.
  KernelState wait(const WaitOptions& options = {}, cudaStream_t stream = nullptr) {
    const cudaError_t last = cudaGetLastError();
    const auto poll = [&]() -> KernelState {
      const cudaError_t status = cudaStreamQuery(stream);
      if (status == cudaErrorNotReady) {
        return {KernelState::Status::running};
      }
      if (status != cudaSuccess) {
        return {KernelState::Status::failed, cudaGetErrorString(status)};
      }
      if (last != cudaSuccess) {
        return {KernelState::Status::failed,
                std::string("its launch, or a call before, failed: ") + cudaGetErrorString(last)};
      }
      return {KernelState::Status::finished};
    };
    KernelState state = PrintBuffers::wait(poll, options);
    if (state.status == KernelState::Status::timed_out) {
      mark_late_end(stream);
    }
    return state;
  }

 private:
  using Event = std::shared_ptr<std::remove_pointer_t<cudaEvent_t>>;

  struct Shared {
    std::mutex mutex;
    std::vector<limn_print_buffer*> outputs;  // Of the buffers that live, the oldest first.
    std::map<cudaStream_t, Event> late_ends;  // Each follows a kernel that passed its time limit.
    std::vector<std::shared_ptr<void>> kept;
  };

  // Never destroyed, since that would free what is kept.
  static Shared& shared() {
    static auto* const state = new Shared();
    return *state;
  }

  // It replaces the stream's earlier event. Destroying an event does not wait for it.
  static void mark_late_end(cudaStream_t stream) {
    cudaEvent_t created = nullptr;
    check(cudaEventCreate(&created), "cudaEventCreate");
    const Event event(created, cudaEventDestroy);
    check(cudaEventRecord(created, stream), "cudaEventRecord");
    const std::scoped_lock lock(shared().mutex);
    forget_ended_kernels();
    shared().late_ends[stream] = event;
  }

  // The callers of these two hold the mutex.
  static void forget_ended_kernels() {
    std::map<cudaStream_t, Event>& ends = shared().late_ends;
    for (auto end = ends.begin(); end != ends.end();) {
      const bool is_running = cudaEventQuery(end->second.get()) == cudaErrorNotReady;
      end = is_running ? std::next(end) : ends.erase(end);
    }
  }

  static bool is_kernel_stuck() {
    forget_ended_kernels();
    return !shared().late_ends.empty();
  }

  static void check(cudaError_t status, const char* call) {
    if (status != cudaSuccess) {
      throw std::runtime_error(std::string(call) + " failed: " + cudaGetErrorString(status));
    }
  }

  static std::shared_ptr<void> allocate_mapped(std::size_t bytes) {
    if (const std::scoped_lock lock(shared().mutex); is_kernel_stuck()) {
      throw std::runtime_error("a CUDA kernel that passed its time limit is still running");
    }
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped), "cudaHostAlloc");
    return {memory, cudaFreeHost};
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
};

}  // namespace limn

#ifdef __CUDACC__

static __device__ limn_print_buffer* limn_detail_cuda_output;

/// The buffers of the newest `CudaPrintBuffers` that lives, so that a kernel needs no parameter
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
