#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/palette.h"
#include "debug/descriptor_sink.h"
#include "debug/interruptions.h"

namespace limn::debug {

void DescriptorSink::write(std::string_view text) {
  while (!text.empty()) {
    if (size_ == buffer_.size()) {
      flush();
    }
    const size_t count = text.copy(buffer_.data() + size_, buffer_.size() - size_);
    size_ += count;
    text.remove_prefix(count);
  }
}

void DescriptorSink::flush() {
  const NoCancelling no_cancelling;
  for (std::string_view rest(buffer_.data(), std::exchange(size_, 0)); !rest.empty();) {
    const ssize_t count = ::write(descriptor_, rest.data(), rest.size());
    if (count > 0) {
      rest.remove_prefix(count);
    } else if (count < 0 && errno == EAGAIN) {
      pollfd wanted{.fd = descriptor_, .events = POLLOUT};
      poll(&wanted, 1, -1);
    } else if (count == 0 || errno != EINTR) {
      return;
    }
  }
}

TraceOptions options_for(int descriptor) {
  const bool is_terminal = isatty(descriptor) == 1;
  return {.full = backtrace_setting() == "full",
          .color = is_terminal && allows_colour(),
          .snippets = is_terminal};
}

std::string_view backtrace_setting() {
  const char* value = std::getenv("LIMN_BACKTRACE");
  return value != nullptr ? value : "";
}

}  // namespace limn::debug
