// Triton's IR. Whatever compiles is run, and must stay within its arrays.

#include <future>

#include "base/host/error.h"
#include "harness.h"
#include "launch/engine/schedule.h"
#include "print/pool.h"

using namespace limn;

namespace {

constexpr uint64_t array_size = 1024;
constexpr uint64_t largest_frame = 1 << 20;
constexpr size_t most_parameters = 64;

void run(const engine::Kernel& kernel) {
  const print::Pool pool(2, array_size, 2, nullptr);
  engine::Job job{
      .kernel = &kernel, .grid = {2, 1, 1}, .prints = kernel.has_prints ? pool.head() : nullptr};
  std::vector<std::vector<uint8_t>> arrays;
  for (const engine::Kernel::Parameter& parameter : kernel.parameters) {
    const auto start = reinterpret_cast<Address>(arrays.emplace_back(array_size).data());
    const engine::Tensor tensor{.start = start,
                                .allocation = {start, start + array_size},
                                .shape = {array_size},
                                .strides = {1}};
    const bool is_array = parameter.type.scalar == engine::Scalar::pointer;
    job.arguments.push_back(is_array ? job.tensors.add(tensor) : 1);
  }
  std::atomic<bool> is_cancelled = false;
  auto outcome = std::async([&] { return engine::run_job(job, is_cancelled); });
  is_cancelled = outcome.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout;
  if (const std::optional<engine::Finding> failure = outcome.get().failure) {
    fuzz::require(failure->site < kernel.places.size());
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    const engine::Kernel kernel = engine::compile_kernel(as_text({data, size}), "input", "");
    if (kernel.frame_size <= largest_frame && kernel.parameters.size() <= most_parameters) {
      run(kernel);
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
