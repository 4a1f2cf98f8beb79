// The host's half of the CUDA adapter, on the mock runtime.
#include <limn/print_cuda.hpp>

#include <sstream>

using Status = limn::KernelState::Status;

limn_print_buffer* output = nullptr;

int main() {
  limn::detail::cuda_output_setters().push_back([](limn_print_buffer* buffers) {
    output = buffers;
    return wait_for_device();
  });
  std::ostringstream shown;
  const limn::WaitOptions options{std::chrono::milliseconds(1), &shown};
  cudaError_t other_stream = cudaErrorNotReady;
  {
    limn::CudaPrintBuffers buffers(2);
    limn::CudaPrintBuffers(1).clear();
    assert(output == buffers.argument());
    LIMN_PRINT(output, " before: ", 7);
    assert(buffers.wait(options) && shown.str().empty());

    last_error = cudaErrorMemoryAllocation;
    assert(buffers.wait(options).status == Status::failed && buffers.wait(options));

    device_state = cudaErrorIllegalAddress;
    assert(buffers.wait(options).reason == "illegal address");
    assert(shown.str().find("before: 7\nwarning: the kernel did not finish: illegal") !=
           std::string::npos);

    device_state = cudaErrorNotReady;
    for (int turn = 0; turn < 3; ++turn) {
      assert(buffers.wait(options).status == Status::timed_out && live_events == 1);
    }

    // A late kernel that ends does not hide the one in another stream that still runs.
    assert(buffers.wait(options, &other_stream).status == Status::timed_out);
    other_stream = cudaSuccess;
  }
  try {
    limn::CudaPrintBuffers too_soon(1);
    return 1;
  } catch (const std::runtime_error&) {
    device_state = cudaSuccess;
  }
  limn::CudaPrintBuffers(1).clear();
  assert(output == nullptr && live_events == 0);
}
