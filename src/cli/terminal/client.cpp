#include "cli/terminal/client.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "base/json/writer.h"

namespace limn::cli {
namespace {

// A command that leads its own group takes its compilers along.
void interrupt_on_hang_up() {
  pollfd request{.fd = STDERR_FILENO, .events = POLLRDHUP, .revents = 0};
  while (poll(&request, 1, -1) < 0) {
  }
  kill(getpgrp() == getpid() ? 0 : getpid(), SIGTERM);
}

}  // namespace

// The programs that a command starts inherit the variable, but not the socket.
bool has_client() {
  static const bool has = [] {
    struct stat status{};
    return std::getenv("LIMN_CLIENT") != nullptr && fstat(STDERR_FILENO, &status) == 0 &&
           S_ISSOCK(status.st_mode);
  }();
  return has;
}

void watch_client() {
  if (!has_client()) {
    return;
  }
  // The client may have ignored or blocked the signal for reasons of its own.
  std::signal(SIGTERM, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::thread(interrupt_on_hang_up).detach();
}

// A command whose client has died still saves its results, so SIGPIPE must not end it.
void tell_client(std::string_view kind, const Error& message) {
  std::string line;
  JsonWriter json(line, JsonStyle::compact);
  json.begin_object().key("kind").string(kind).key("code").string(message.code.name);
  json.key("file").string_or_null(message.place.file).key("line").number(message.place.line);
  json.key("message").string(message.message).key("hint").string_or_null(message.hint);
  json.end_object();
  line += '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t count = send(STDERR_FILENO, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) {
      return;
    }
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void wait_for_client() {
  if (has_client()) {
    tell_client("ready", Error());
    char answer = 0;
    while (read(STDERR_FILENO, &answer, 1) < 0 && errno == EINTR) {
    }
  }
}

}  // namespace limn::cli
