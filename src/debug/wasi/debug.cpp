// WebAssembly keeps its call stack out of the program's reach, and WASI has neither signals nor a
// debugger. So a backtrace is empty, and a panic is its message.

#include "limn/debug.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "debug/descriptor_sink.h"
#include "debug/frame_line.h"

namespace limn::debug {

void write_fully(int descriptor, std::string_view text) {
  ssize_t count = 0;
  while (!text.empty() && (count = write(descriptor, text.data(), text.size())) > 0) {
    text.remove_prefix(count);
  }
}

bool is_terminal(int descriptor) {
  return isatty(descriptor) == 1;
}

// The program sees only the variables that its host passes on, so NO_COLOR may be hidden.
bool shows_colour(int /*descriptor*/) {
  return false;
}

// NOLINTBEGIN(readability-convert-member-functions-to-static): the header is every system's.
std::vector<StackFrame> Backtrace::frames(const TraceOptions& /*options*/) const {
  return {};
}

std::string Backtrace::to_string(const TraceOptions& /*options*/) const {
  return {};
}

void Backtrace::print(int /*descriptor*/, const TraceOptions& /*options*/) const noexcept {}

AllThreads::AllThreads(const Backtrace& /*own*/, std::chrono::milliseconds /*time_limit*/) {}

std::string AllThreads::to_string(const TraceOptions& /*options*/) const {
  return {};
}
// NOLINTEND(readability-convert-member-functions-to-static)

void detail::print_all_threads(const limn_backtrace& /*own*/, int /*descriptor*/,
                               const TraceOptions& /*options*/) noexcept {}

Backtrace current_exception_trace(const std::exception_ptr& /*exception*/) noexcept {
  return {};
}

Backtrace current_exception_trace() noexcept {
  return {};
}

void release_caches() noexcept {}

bool install_crash_handler(const CrashOptions& /*options*/) noexcept {
  errno = ENOSYS;
  return false;
}

}  // namespace limn::debug

void limn_detail_capture(limn_backtrace* trace) {
  *trace = {};
}

const uint64_t* limn_backtrace_addresses(const limn_backtrace* trace, size_t* count) {
  *count = 0;
  return trace->detail_addresses;
}

bool limn_backtrace_truncated(const limn_backtrace* /*trace*/) {
  return false;
}

bool limn_backtrace_frames(const limn_backtrace* /*trace*/, unsigned /*flags*/,
                           bool (* /*visit*/)(const limn_stack_frame*, void*), void* /*context*/) {
  return true;
}

char* limn_backtrace_to_string(const limn_backtrace* /*trace*/, unsigned /*flags*/) {
  return static_cast<char*>(std::calloc(1, 1));
}

void limn_backtrace_print(const limn_backtrace* /*trace*/, int /*descriptor*/, unsigned /*flags*/) {
}

void limn_detail_print_all_threads(const limn_backtrace* /*own*/, int /*descriptor*/,
                                   unsigned /*flags*/) {}

void limn_release_caches() {}

bool limn_prepare_thread() {
  return true;
}

bool limn_is_debugger_attached() {
  return false;
}

void limn_detail_panic(const char* file, uint32_t line, uint32_t column, bool /*is_optimized*/,
                       const char* condition, const char* message, size_t message_size) {
  using namespace limn::debug;
  const PanicText text(condition, message, message_size);
  std::array<char, 1024> buffer;
  DescriptorSink out(standard_error, buffer);
  write_panic_label(out, {.file = file, .line = line, .column = column}, limn::Palette());
  write_message(out, text.prefix, text.message);
  out.flush();
  std::abort();
}
