#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>

#include "limn/device/print.h"
#include "limn/print_log.hpp"

namespace limn {

namespace print {
class Pool;
}  // namespace print

/// How far a kernel has got. It is true once it has finished.
struct KernelState {
  enum class Status : std::uint8_t { running, finished, timed_out, failed };

  Status status = Status::running;
  std::string reason = {};  // NOLINT(readability-redundant-member-init): it may be left out.

  explicit operator bool() const { return status == Status::finished; }
};

struct WaitOptions {
  std::chrono::milliseconds time_limit = std::chrono::seconds(30);
  /// Gets what was printed so far if the kernel fails or passes the limit. It may be null.
  std::ostream* output = &std::cerr;
};

/// The host's side of <limn/device/print.h>: a buffer for each core, in one block of memory.
///
/// Wrong arguments throw `std::invalid_argument`. Change the buffers only while no kernel runs.
class PrintBuffers {
 public:
  static constexpr std::size_t default_bytes_per_core = std::size_t{16} << 10;
  /// What the adapters for OpenCL and CUDA take for `most_buffers`.
  static constexpr std::size_t default_pool_size = 4096;

  /// Gives memory that is aligned to 64 bytes, or throws.
  using Allocate = std::function<std::shared_ptr<void>(std::size_t bytes)>;

  /// `bytes_per_core` is the room for records. With fewer buffers than cores, a core takes one when
  /// it first prints.
  explicit PrintBuffers(std::size_t cores, std::size_t bytes_per_core = default_bytes_per_core,
                        std::size_t most_buffers = SIZE_MAX, const Allocate& allocate = {});
  PrintBuffers(PrintBuffers&&) noexcept = default;
  PrintBuffers& operator=(PrintBuffers&&) noexcept = default;
  ~PrintBuffers() = default;

  std::size_t cores() const;

  /// For one core's kernel. It needs a buffer for every core.
  limn_print_buffer* core(std::size_t number);

  /// For all cores of a kernel that knows which one it is on, by `LIMN_DEVICE_CORE()`.
  limn_print_buffer* pool();

  /// The block, which starts at `pool()` and holds no pointers, so it can be copied to a device.
  std::shared_ptr<void> memory();
  std::size_t memory_size() const;

  /// Only these print, such as "0-3,17"; "" is all. There may be 16 ranges. Failed asserts are
  /// recorded regardless.
  void select_cores(std::string_view numbers);
  void select_lanes(std::string_view numbers);

  /// Empties the buffers for another launch. The selection stays.
  void clear();

  /// These three may be called while a kernel runs.
  PrintLog decode() const;
  void write(std::ostream& out, const PrintFormat& format = {}) const;
  /// For `limn print`. It throws `std::runtime_error` if it fails, and leaves any old file as it
  /// was.
  void save(const std::string& path) const;

  /// Calls `poll` until the kernel is no longer running, or the time is up.
  KernelState wait(const std::function<KernelState()>& poll, const WaitOptions& options = {});

  /// Runs `kernel(core(i), i)` for each core, on up to 1,024 threads, and waits; a crash is shown
  /// too. Threads cannot be stopped, so after a time-out they go on with whatever `kernel` refers
  /// to.
  KernelState run(std::function<void(limn_print_buffer* out, std::size_t core)> kernel,
                  const WaitOptions& options = {});

  /// For kernels that run in this process: if it dies of a fault or an abort while these buffers
  /// live, what they hold is written first. Null turns that off. Earlier handlers run afterwards.
  void show_on_crash(std::ostream* out = &std::cerr);

 private:
  std::shared_ptr<print::Pool> pool_;
};

/// OpenCL C source with the text of <limn/device/print.h> in front, after any `LIMN_DEVICE_`
/// settings that come before the first line of code. An #include of it is dropped. Prints give
/// `file_name` as their file.
std::string with_print_header(std::string_view source, std::string_view file_name);

}  // namespace limn
