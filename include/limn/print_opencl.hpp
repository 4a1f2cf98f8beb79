#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "limn/print.hpp"

namespace limn {

/// Print buffers for the work-groups of OpenCL kernels, which take a `__global limn_print_buffer*`.
/// Build their source `with_print_header`. An error from OpenCL throws `std::runtime_error`.
///
///     limn::OpenClPrintBuffers buffers(queue, groups);
///     buffers.set_argument(kernel, 0);
///     clEnqueueNDRangeKernel(queue, kernel, ...);
///     if (buffers.wait()) buffers.write(std::cout);
class OpenClPrintBuffers : public PrintBuffers {
 public:
  OpenClPrintBuffers(cl_command_queue queue, std::size_t groups,
                     std::size_t bytes_per_core = default_bytes_per_core,
                     std::size_t most_buffers = default_pool_size)
      : PrintBuffers(groups, bytes_per_core, most_buffers) {
    check(clRetainCommandQueue(queue), "clRetainCommandQueue");
    queue_.reset(queue, clReleaseCommandQueue);
    cl_int status = CL_SUCCESS;
    cl_mem buffer =
        clCreateBuffer(ask_queue<cl_context>(CL_QUEUE_CONTEXT),
                       CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, memory_size(), pool(), &status);
    check(status, "clCreateBuffer");
    buffer_.reset(buffer, clReleaseMemObject);
    // A kernel that has passed its time limit may outlive this object.
    using Memory = std::shared_ptr<void>;
    const auto let_go = [](cl_mem /*buffer*/, void* held) { delete static_cast<Memory*>(held); };
    check(clSetMemObjectDestructorCallback(buffer, let_go, new Memory(memory())),
          "clSetMemObjectDestructorCallback");

    cl_device_type type = 0;
    check(clGetDeviceInfo(ask_queue<cl_device_id>(CL_QUEUE_DEVICE), CL_DEVICE_TYPE, sizeof type,
                          &type, nullptr),
          "clGetDeviceInfo");
    is_cpu_ = (type & CL_DEVICE_TYPE_CPU) != 0;
    if (is_cpu_) {
      show_on_crash();
    }
  }

  /// Passes the buffers to a kernel. The first call, and the first after each `wait`, sends them to
  /// the device, which has them until the next `wait`. So select and `clear` before that call.
  void set_argument(cl_kernel kernel, cl_uint index) {
    cl_mem buffer = buffer_.get();
    if (!is_on_device_) {
      check(clEnqueueWriteBuffer(queue_.get(), buffer, CL_TRUE, 0, memory_size(), pool(), 0,
                                 nullptr, nullptr),
            "clEnqueueWriteBuffer");
    }
    is_on_device_ = true;
    check(clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&buffer)),
          "clSetKernelArg");
  }

  /// Waits for all that is in the queue, and fetches the buffers.
  KernelState wait(const WaitOptions& options = {}) {
    cl_event marker = nullptr;
    cl_int status = clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &marker);
    const Held<cl_event> held(
        marker, [](cl_event event) { return event != nullptr ? clReleaseEvent(event) : 0; });
    status = status != CL_SUCCESS ? status : clFlush(queue_.get());
    KernelState state = PrintBuffers::wait([&] { return poll(marker, status); }, options);
    if (!state && !is_cpu_ && options.output != nullptr) {
      *options.output << "warning: the device may hold more prints, which cannot be fetched now\n";
    }
    return state;
  }

 private:
  template <typename Handle>
  using Held = std::shared_ptr<std::remove_pointer_t<Handle>>;

  static void check(cl_int status, const char* call) {
    if (status != CL_SUCCESS) {
      throw std::runtime_error(std::string(call) + " failed with OpenCL error " +
                               std::to_string(status));
    }
  }

  template <typename Handle>
  Handle ask_queue(cl_command_queue_info what) const {
    Handle answer = nullptr;
    check(clGetCommandQueueInfo(queue_.get(), what, sizeof(Handle), static_cast<void*>(&answer),
                                nullptr),
          "clGetCommandQueueInfo");
    return answer;
  }

  KernelState poll(cl_event marker, cl_int error) {
    cl_int progress = error;
    if (error == CL_SUCCESS) {
      error = clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress, &progress,
                             nullptr);
    }
    if (error == CL_SUCCESS && progress > CL_COMPLETE) {
      return {KernelState::Status::running};
    }
    const cl_int fetched = clEnqueueReadBuffer(queue_.get(), buffer_.get(), CL_TRUE, 0,
                                               memory_size(), pool(), 0, nullptr, nullptr);
    is_on_device_ = false;
    for (const cl_int status : {error, progress, fetched}) {
      if (status != CL_SUCCESS) {
        return {KernelState::Status::failed, "OpenCL error " + std::to_string(status)};
      }
    }
    return {KernelState::Status::finished};
  }

  Held<cl_command_queue> queue_;
  Held<cl_mem> buffer_;
  bool is_cpu_ = false;
  bool is_on_device_ = false;
};

}  // namespace limn
