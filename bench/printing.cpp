// Times device printing beside PoCL's `printf` and beside `memcpy`. What is printed goes to
// standard output, and the figures go to standard error, as lines of a name and nanoseconds for
// each element.
#include <algorithm>
#include <cstring>
#include <random>

#include "../examples/opencl_device.hpp"

namespace {

using Clock = std::chrono::steady_clock;

// Each group's records fit the default buffer, and all the text fits PoCL's 16 MiB.
constexpr size_t groups = 1024;
constexpr size_t lanes = 512;

template <typename Work>
double nanoseconds(const Work& work) {
  const Clock::time_point start = Clock::now();
  work();
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

void report(const std::string& name, double time, size_t elements) {
  std::cerr << name << ' ' << time / static_cast<double>(elements) << '\n';
}

void require_whole(const limn::PrintLog& log, size_t records) {
  if (log.records().size() != records || !log.warnings().empty()) {
    throw std::runtime_error("records were lost");
  }
}

// The first round compiles the kernels, and is not counted.
void time_scalars(int rounds) {
  std::vector<float> values(groups * lanes);
  std::mt19937 random(1);
  std::ranges::generate(values, [&] { return std::normal_distribution<float>()(random); });
  const Device device;
  cl_kernel ours = device.load(BENCH_FOLDER "/printing.cl", "with_limn");
  cl_kernel theirs = device.load(BENCH_FOLDER "/printing.cl", "with_printf");
  limn::OpenClPrintBuffers buffers(device.queue(), groups);
  const auto launch = [&](cl_kernel kernel) {
    device.launch(kernel, groups, lanes);
    clFinish(device.queue());
  };
  device.pass(ours, 1, values);
  device.pass(theirs, 1, values);
  for (int round = 0; round <= rounds; ++round) {
    buffers.clear();
    buffers.set_argument(ours, 0);
    buffers.set_argument(theirs, 0);
    const double kernel = nanoseconds([&] { launch(ours); });
    const double text = nanoseconds([&] {
      buffers.wait();
      buffers.write(std::cout);
      std::cout.flush();
    });
    require_whole(buffers.decode(), values.size());
    const double peer = nanoseconds([&] { launch(theirs); });
    if (round != 0) {
      report("kernel", kernel, values.size());
      report("text", kernel + text, values.size());
      report("printf", peer, values.size());
    }
  }
}

// Both write tensors one after another into memory of `bytes`, which has just been cleared.
void time_tensors(const std::string& name, size_t side, size_t bytes, int rounds) {
  const std::vector<float> tensor(side * side, 1.5F);
  const size_t size = tensor.size() * sizeof(float);
  const size_t count = (bytes - 256) / (size + 32);
  const size_t repeats = (size_t{64} << 20) / bytes;
  limn::PrintBuffers buffers(1, bytes);
  std::vector<char> plain(bytes);
  for (int round = 0; round < rounds; ++round) {
    double ours = 0;
    double theirs = 0;
    for (size_t repeat = 0; repeat < repeats; ++repeat) {
      buffers.clear();
      limn_print_buffer* out = buffers.core(0);
      ours += nanoseconds([&] {
        for (size_t i = 0; i < count; ++i) {
          LIMN_PRINT_TENSOR(out, " a: ", tensor.data(), side, side);
        }
      });
      std::ranges::fill(plain, 0);
      theirs += nanoseconds([&] {
        for (size_t i = 0; i < count; ++i) {
          std::memcpy(&plain[i * size], tensor.data(), size);
          asm volatile("" : : "r"(plain.data()) : "memory");
        }
      });
    }
    require_whole(buffers.decode(), count);
    report(name, ours, repeats * count * tensor.size());
    report(name + "-memcpy", theirs, repeats * count * tensor.size());
  }
}

}  // namespace

int main(int count, char** words) try {
  const int rounds = count > 1 ? std::stoi(words[1]) : 1;
  time_scalars(rounds);
  time_tensors("default", 32, limn::PrintBuffers::default_bytes_per_core, rounds);
  time_tensors("large", 64, size_t{16} << 20, rounds);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
