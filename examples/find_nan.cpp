// Finds the one NaN that a million OpenCL work-items make, with the default settings.
#include "opencl_device.hpp"

int main() try {
  constexpr std::size_t lanes = 8;
  constexpr std::size_t groups = 125'000;
  std::vector<float> values(groups * lanes, 2);
  values[777'777] = 0;

  const Device device;
  cl_kernel kernel = device.load(EXAMPLES_FOLDER "/find_nan.cl", "normalize_values");
  device.pass(kernel, 1, values);
  limn::OpenClPrintBuffers buffers(device.queue(), groups);
  buffers.set_argument(kernel, 0);
  device.launch(kernel, groups, lanes);
  if (!buffers.wait()) {
    return 1;
  }
  buffers.write(std::cout);
  std::cout << "The buffers took " << (buffers.memory_size() >> 20) << " MiB.\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
