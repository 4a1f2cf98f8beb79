// Usage: launcher FILE KERNEL GROUPS LANES [LANES_TO_SELECT]. It runs an OpenCL kernel that takes
// the buffers, six floats and the number 2, twice, and saves the second run's prints.
#include <unistd.h>

#include "opencl_device.hpp"

int main(int count, char** words) {
  const Device device;
  cl_kernel kernel = device.load(words[1], words[2], "-cl-std=CL1.2 -Werror");
  const int two = 2;
  clSetKernelArg(kernel, 2, sizeof two, &two);
  limn::OpenClPrintBuffers buffers(device.queue(), std::stoul(words[3]));
  buffers.select_lanes(count > 5 ? words[5] : "");
  for (int run = 0; run < 2; ++run) {
    std::vector<float> values = {0.5f, 1, 2, 3, 4, __builtin_inff()};
    device.pass(kernel, 1, values);
    buffers.clear();
    buffers.set_argument(kernel, 0);
    device.launch(kernel, std::stoul(words[3]), std::stoul(words[4]));
    // PoCL compiles at the launch, so a kernel that hangs gets its short limit once it has printed.
    const bool hangs = words[2] == std::string("hang");
    while (hangs && buffers.decode().records().empty()) {
      usleep(1000);
    }
    const bool has_finished =
        static_cast<bool>(buffers.wait({std::chrono::milliseconds(hangs ? 50 : 200'000)}));
    buffers.save("run");
    if (!has_finished) {
      _exit(3);
    }
  }
}
