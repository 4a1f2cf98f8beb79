#include "cli/serve/connection.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/core/cursor.h"
#include "base/host/output.h"
#include "cli/serve/splicer.h"
#include "cli/terminal/hints.h"
#include "query/inquiry.h"

namespace limn::cli {
namespace {

constexpr uint64_t max_request_size = uint64_t{4} << 30;
constexpr size_t least_uncopied_size = size_t{32} << 10;

struct RequestHeader {
  uint64_t session = 0;
  uint64_t other = 0;  // Sessions count from 1, and 0 is none.
  uint64_t size = 0;
};

enum class FrameKind : char { attachment = 'A', warning = 'W', answer = 'J' };

// The words are the request's name, and then each parameter's name and text. NUL ends each.
protocol::Request parse_request(const std::string& words) {
  Cursor cursor(as_bytes(words), ByteOrder::little);
  protocol::Request request{std::string(cursor.c_string())};
  while (cursor.remaining() != 0 && !cursor.failed()) {
    const std::string name(cursor.c_string());
    request.add(name, cursor.c_string());
  }
  return request;
}

class Connection final : protocol::AttachmentSink, protocol::Attachments {
 public:
  explicit Connection(int socket) : socket_(socket) {}

  // Returns false once the client has hung up.
  bool answer_one(protocol::Sessions& sessions) {
    RequestHeader header;
    if (!receive(&header, sizeof header) || header.size > max_request_size) {
      return false;
    }
    std::string words(header.size, '\0');
    if (!receive(words.data(), words.size())) {
      return false;
    }
    const query::Inquiry inquiry([&](uint64_t /*steps_read*/) { return !has_hung_up(); });
    const protocol::Answer answer = sessions.answer(
        header.session, header.other != 0 ? std::optional(header.other) : std::nullopt,
        parse_request(words), {.hint_for = hint_for, .attachments = this, .may_read_files = true});
    for (const std::string& warning : answer.warnings) {
      send_frame(FrameKind::warning, warning);
    }
    send_frame(FrameKind::answer, answer.json);
    flush();
    return true;
  }

 private:
  bool receive(void* bytes, size_t size) const {
    for (size_t done = 0; done < size;) {
      const ssize_t count = read(socket_, static_cast<char*>(bytes) + done, size - done);
      if (count <= 0) {
        return false;
      }
      done += count;
    }
    return true;
  }

  bool has_hung_up() const {
    pollfd request{.fd = socket_, .events = POLLRDHUP, .revents = 0};
    return poll(&request, 1, 0) > 0;
  }

  void send(std::string_view bytes) const {
    if (!write_all(socket_, bytes)) {
      throw Error(error_code::cancelled, "the client has hung up");
    }
  }

  void flush() {
    send(pending_);
    pending_.clear();
  }

  // Small pieces are gathered, and large ones are not copied.
  void write(std::string_view bytes) override {
    written_ += bytes.size();
    if (bytes.size() >= least_uncopied_size) {
      flush();
      send(bytes);
    } else if (pending_.append(bytes).size() >= piece_size) {
      flush();
    }
  }

  void write_mapped(std::string_view bytes) override {
    if (bytes.size() >= least_uncopied_size) {
      flush();
      const size_t sent = (splicer_ ? *splicer_ : splicer_.emplace()).send(socket_, bytes);
      written_ += sent;
      bytes.remove_prefix(sent);
    }
    write(bytes);
  }

  void begin_frame(FrameKind kind, uint64_t size) {
    pending_ += static_cast<char>(kind);
    pending_ += text_of<uint64_t>({&size, 1});
    written_ = 0;
  }

  void send_frame(FrameKind kind, std::string_view bytes) {
    begin_frame(kind, bytes.size());
    write(bytes);
  }

  // The client waits for all of a frame, so one that fails is filled up before the error follows.
  void add(uint64_t size, FunctionRef<void(AttachmentSink&)> fill) override {
    begin_frame(FrameKind::attachment, size);
    try {
      fill(*this);
    } catch (...) {
      const std::string zeros(piece_size, '\0');
      while (written_ < size) {
        write(std::string_view(zeros).substr(0, size - written_));
      }
      throw;
    }
  }

  int socket_;
  std::optional<Splicer> splicer_;
  std::string pending_;
  uint64_t written_ = 0;  // How much of the current frame has been written.
};

}  // namespace

// Nothing can be told to a client that has gone, or for which there is no memory.
void serve_connection(int socket, protocol::Sessions& sessions) {
  constexpr int buffer_size = 1 << 20;
  setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &buffer_size, sizeof buffer_size);
  try {
    Connection connection(socket);
    while (connection.answer_one(sessions)) {
    }
  } catch (const std::exception&) {
    shutdown(socket, SHUT_RDWR);
  }
  close(socket);
}

}  // namespace limn::cli
