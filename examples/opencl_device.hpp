#pragma once

#include <limn/print_opencl.hpp>

#include <fstream>
#include <sstream>

// The usual OpenCL preparations, on the first device. What it makes lasts as long as the process.
class Device {
 public:
  Device() {
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr), "finding an OpenCL platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), "finding a device");
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, nullptr);
    queue_ = clCreateCommandQueue(context_, device_, 0, nullptr);
  }

  cl_command_queue queue() const { return queue_; }

  cl_kernel load(const std::string& path, const char* name, const char* options = "") const {
    std::ostringstream file;
    file << std::ifstream(path).rdbuf();
    const std::string source = limn::with_print_header(file.str(), path);
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context_, 1, &text, nullptr, nullptr);
    if (clBuildProgram(program, 1, &device_, options, nullptr, nullptr) != CL_SUCCESS) {
      std::string log(1 << 16, '\0');
      clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, log.size(), log.data(),
                            nullptr);
      throw std::runtime_error(log);
    }
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, "finding the kernel in " + path);
    return kernel;
  }

  // Passes a copy of `values` to the kernel.
  cl_mem pass(cl_kernel kernel, cl_uint index, std::vector<float>& values) const {
    cl_mem buffer = clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float),
                                   values.data(), nullptr);
    check(clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<void*>(&buffer)),
          "passing an array");
    return buffer;
  }

  void launch(cl_kernel kernel, std::size_t groups, std::size_t lanes) const {
    const std::size_t items = groups * lanes;
    check(clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &items, &lanes, 0, nullptr, nullptr),
          "launching the kernel");
  }

 private:
  static void check(cl_int status, const std::string& step) {
    if (status != CL_SUCCESS) {
      throw std::runtime_error("OpenCL error " + std::to_string(status) + " in " + step);
    }
  }

  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
};
