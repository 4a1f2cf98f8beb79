// For systems that have no channel to a debugger.

#include <array>
#include <cerrno>

#include "debug/descriptor_sink.h"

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
