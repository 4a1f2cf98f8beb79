#include "base/host/byte_stream.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "base/core/numbers.h"
#include "base/host/error.h"

namespace limn {
namespace {

// Linux does not open a socket by its name in /dev/fd.
int open_for_reading(const std::string& path) {
  constexpr std::string_view descriptors = "/dev/fd/";
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file >= 0 || errno != ENXIO || !path.starts_with(descriptors)) {
    return file;
  }
  const std::optional<uint64_t> number = parse_decimal(path.substr(descriptors.size()));
  return fcntl(number ? static_cast<int>(*number) : -1, F_DUPFD_CLOEXEC, 0);
}

class FileStream final : public ByteStream {
 public:
  FileStream(const std::string& path, std::function<void(uint64_t)> on_progress)
      : name_(path == "-" ? "standard input" : path),
        on_progress_(std::move(on_progress)),
        owns_file_(path != "-"),
        file_(owns_file_ ? open_for_reading(path) : STDIN_FILENO) {
    if (file_ < 0) {
      refuse(errno);
    }
  }

  ~FileStream() override {
    if (owns_file_) {
      close(file_);
    }
  }

  size_t read(std::span<char> out) override {
    constexpr uint64_t progress_interval = 1 << 20;
    ssize_t size = 0;
    while ((size = ::read(file_, out.data(), out.size())) < 0) {
      recover_from(errno);
    }
    total_ += size;
    if (size == 0 || total_ - reported_ >= progress_interval) {
      report_progress();
    }
    return size;
  }

 private:
  void recover_from(int error) {
    if (error == EAGAIN) {  // Another program has made the shared descriptor non-blocking.
      pollfd request{.fd = file_, .events = POLLIN, .revents = 0};
      poll(&request, 1, -1);
    } else if (error != EINTR) {
      refuse(error);
    }
    report_progress();  // A signal may have been a request to stop.
  }

  void report_progress() {
    reported_ = total_;
    if (on_progress_) {
      on_progress_(total_);
    }
  }

  // The words are those for a file that cannot be mapped.
  [[noreturn]] void refuse(int error) const {
    if (error == ENOENT || error == EISDIR) {
      throw error_in(name_, (error == ENOENT ? no_such_file() : is_a_directory()).error());
    }
    throw Error(name_, error == EACCES
                           ? "permission denied"
                           : "cannot be read: " + std::generic_category().message(error));
  }

  std::string name_;
  std::function<void(uint64_t)> on_progress_;
  bool owns_file_;
  int file_;
  uint64_t total_ = 0;
  uint64_t reported_ = 0;
};

class MemoryStream final : public ByteStream {
 public:
  explicit MemoryStream(std::string_view contents) : rest_(contents) {}

  size_t read(std::span<char> out) override {
    const size_t size = rest_.copy(out.data(), out.size());
    rest_.remove_prefix(size);
    return size;
  }

 private:
  std::string_view rest_;
};

}  // namespace

std::unique_ptr<ByteStream> open_stream(const std::string& path,
                                        std::function<void(uint64_t)> on_progress) {
  return std::make_unique<FileStream>(path, std::move(on_progress));
}

std::unique_ptr<ByteStream> memory_stream(std::string_view contents) {
  return std::make_unique<MemoryStream>(contents);
}

std::string read_all(ByteStream& stream, size_t max_size) {
  std::string all;
  std::array<char, 65536> piece{};
  while (all.size() <= max_size) {
    const size_t size = stream.read(piece);
    if (size == 0) {
      break;
    }
    all.append(piece.data(), size);
  }
  return all;
}

Lookahead::Lookahead(std::unique_ptr<ByteStream> source, size_t piece_size)
    : source_(std::move(source)),
      piece_size_(piece_size),
      buffer_(new char[piece_size]),
      held_(buffer_.get(), 0) {}

std::string_view Lookahead::peek(size_t least) {
  const std::span buffer(buffer_.get(), piece_size_);
  while (held_.size() < least && !has_ended_) {
    std::memmove(buffer.data(), held_.data(), held_.size());
    held_ = {buffer.data(), held_.size()};
    const size_t size = source_->read(buffer.subspan(held_.size()));
    held_ = {buffer.data(), held_.size() + size};
    has_ended_ = size == 0;
  }
  return held_;
}

bool Lookahead::starts_with(std::string_view prefix) {
  for (size_t size = 1; size <= prefix.size(); ++size) {
    if (!peek(size).starts_with(prefix.substr(0, size))) {
      return false;
    }
  }
  return true;
}

size_t Lookahead::read(std::span<char> out) {
  if (held_.empty() && !has_ended_) {
    return source_->read(out);
  }
  const size_t size = held_.copy(out.data(), out.size());
  take(size);
  return size;
}

}  // namespace limn
