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
    assert(buffers.wait(options).status == Status::timed_out);
  }
  try {
    limn::CudaPrintBuffers too_soon(1);
    return 1;
  } catch (const std::runtime_error&) {
    device_state = cudaSuccess;
  }
  limn::CudaPrintBuffers(1).clear();
  assert(output == nullptr);
}
