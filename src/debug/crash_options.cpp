#include "debug/crash_options.h"

#include <atomic>

#include "debug/descriptor.h"

namespace limn::debug {
namespace {

constexpr int not_installed = -1;
constinit std::atomic<int> descriptor = not_installed;
constinit std::atomic<uint64_t> descriptors_file = 0;
constinit std::atomic<bool> is_json = false;
constinit std::atomic<bool> has_all_threads = false;
constinit std::atomic<std::chrono::milliseconds> time_limit{};

// The standard streams are meant wherever they are redirected to.
uint64_t file_of(int number) {
  return number <= standard_error ? 0 : identity_of(number);
}

}  // namespace

std::optional<CrashOptions> installed_options() {
  const int number = descriptor;
  if (number == not_installed) {
    return std::nullopt;
  }
  return CrashOptions{.descriptor = file_of(number) == descriptors_file ? number : standard_error,
                      .json = is_json,
                      .time_limit = time_limit,
                      .all_threads = has_all_threads};
}

void set_installed_options(const CrashOptions& options) {
  is_json = options.json;
  has_all_threads = options.all_threads;
  time_limit = options.time_limit;
  descriptors_file = file_of(options.descriptor);
  descriptor = options.descriptor;
}

}  // namespace limn::debug
