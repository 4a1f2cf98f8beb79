#include "cli/serve/splicer.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

namespace limn::cli {

Splicer::Splicer() : has_failed_(pipe2(pipe_.data(), O_CLOEXEC) != 0) {
  constexpr int pipe_size = 1 << 20;
  fcntl(pipe_[1], F_SETPIPE_SZ, pipe_size);
}

Splicer::~Splicer() {
  close(pipe_[0]);
  close(pipe_[1]);
}

size_t Splicer::send(int socket, std::string_view bytes) {
  size_t sent = 0;
  ssize_t in_pipe = 0;
  while (sent < bytes.size() && !has_failed_) {
    if (in_pipe == 0) {
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the call only reads them.
      const iovec rest{.iov_base = const_cast<char*>(&bytes[sent]), .iov_len = bytes.size() - sent};
      in_pipe = vmsplice(pipe_[1], &rest, 1, 0);
    }
    const ssize_t moved = in_pipe > 0 ? splice(pipe_[0], nullptr, socket, nullptr, in_pipe, 0) : 0;
    has_failed_ = moved <= 0;
    if (!has_failed_) {
      sent += moved;
      in_pipe -= moved;
    }
  }
  return sent;
}

}  // namespace limn::cli
