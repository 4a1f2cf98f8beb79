// Runs matmul.cl on an OpenCL device, with a work-group for each tile.
#include "matrices.hpp"
#include "opencl_device.hpp"

int main() try {
  Matrices matrices;
  const Device device;
  cl_kernel kernel = device.load(EXAMPLES_FOLDER "/matmul.cl", "multiply");
  device.pass(kernel, 1, matrices.a);
  device.pass(kernel, 2, matrices.b);
  cl_mem product = device.pass(kernel, 3, matrices.c);
  clSetKernelArg(kernel, 4, sizeof Matrices::n, &Matrices::n);

  limn::OpenClPrintBuffers buffers(device.queue(), Matrices::tiles);
  buffers.set_argument(kernel, 0);
  device.launch(kernel, Matrices::tiles, /*lanes=*/1);
  if (!buffers.wait()) {
    return 1;
  }
  clEnqueueReadBuffer(device.queue(), product, CL_TRUE, 0, Matrices::bytes, matrices.c.data(), 0,
                      nullptr, nullptr);
  finish(buffers, matrices);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
