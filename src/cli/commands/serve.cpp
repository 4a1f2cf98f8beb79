#include <malloc.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "cli/command.h"
#include "cli/serve/connection.h"
#include "cli/terminal/console.h"

namespace limn::cli {
namespace {

// A message on the control socket brings a new connection, or else closes a session.
struct ControlMessage {
  uint64_t session = 0;
  std::optional<int> connection;
};

// Returns nothing once the client has hung up.
std::optional<ControlMessage> receive_control() {
  ControlMessage message;
  iovec data{.iov_base = &message.session, .iov_len = sizeof message.session};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{};
  header.msg_iov = &data;
  header.msg_iovlen = 1;
  header.msg_control = control.data();
  header.msg_controllen = control.size();
  if (recvmsg(STDIN_FILENO, &header, MSG_CMSG_CLOEXEC) <= 0) {
    return std::nullopt;
  }
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&header)) {
    std::memcpy(&message.connection.emplace(), CMSG_DATA(rights), sizeof(int));
  }
  return message;
}

// Each part of a trace needs the room that the last one has freed. Getting that from the system
// again and again would take a tenth of an export's time.
void keep_freed_memory() {
#ifdef M_TRIM_THRESHOLD
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
#endif
}

class ServeCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "serve",
            .summary = "Answer the questions of the Python package, which starts this itself",
            .examples = "  limn serve"};
  }

  void run() override {
    constexpr std::string_view greeting = LIMN_VERSION " " LIMN_PROTOCOL;
    std::signal(SIGPIPE, SIG_IGN);
    keep_freed_memory();
    if (send(STDIN_FILENO, greeting.data(), greeting.size(), 0) < 0) {
      throw usage_error("`limn serve` is started by the Python package; see `import limn`");
    }
    while (const std::optional<ControlMessage> message = receive_control()) {
      if (message->connection) {
        std::thread(serve_connection, *message->connection, std::ref(sessions_)).detach();
      } else {
        sessions_.close(message->session);
      }
    }
    // Questions change no file, so those that are running need not be waited for.
    _exit(exit_success);
  }

 private:
  protocol::Sessions sessions_;
};

}  // namespace

std::unique_ptr<Command> make_serve_command() {
  return std::make_unique<ServeCommand>();
}

}  // namespace limn::cli
