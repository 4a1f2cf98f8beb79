#include <array>
#include <cerrno>

#include "debug/descriptor_sink.h"
#include "debug/proc_file.h"

void limn::debug::output(std::string_view text) noexcept {
  const int saved_errno = errno;
  std::array<char, 4096> buffer;  // As much as a pipe takes in one piece.
  DescriptorSink out(standard_error, buffer);
  out += text;
  out += '\n';
  out.flush();
  errno = saved_errno;
}

void limn_output(const char* text) {
  limn::debug::output(text != nullptr ? text : "");
}

bool limn_is_debugger_attached() {
  constexpr std::string_view key = "TracerPid:";
  bool has_tracer = false;
  limn::debug::search_lines("/proc/self/status", [&](std::string_view line) {
    has_tracer = line.starts_with(key) && line.find_first_of("123456789") != std::string_view::npos;
    return line.starts_with(key);
  });
  return has_tracer;
}
