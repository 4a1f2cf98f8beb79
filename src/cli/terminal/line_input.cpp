#include "cli/terminal/line_input.h"

#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "base/host/text.h"

namespace limn::cli {

void LineInput::read_more() {
  const size_t size = text_->read(*piece_);
  buffer_.append(piece_->data(), size);
  is_at_end_ = size == 0;
}

bool LineInput::next_batch(std::vector<std::string_view>& lines) {
  buffer_.erase(0, consumed_);
  is_piece_ = false;
  size_t last_break = std::string::npos;
  while (!is_at_end_ && last_break == std::string::npos) {
    if (buffer_.size() > max_line_size) {
      consumed_ = buffer_.size();
      is_piece_ = true;
      lines.assign(1, buffer_);
      return true;
    }
    read_more();
    // A CRLF may arrive in two halves.
    if (std::exchange(follows_carriage_return_, false) && buffer_.starts_with('\n')) {
      buffer_.erase(0, 1);
    }
    last_break = buffer_.find_last_of("\r\n");
  }
  consumed_ = is_at_end_ ? buffer_.size() : last_break + 1;
  follows_carriage_return_ = buffer_.ends_with('\r');
  lines.clear();
  for (std::string_view text(buffer_.data(), consumed_); !text.empty();) {
    lines.push_back(take_line(text));
  }
  return !lines.empty();
}

bool serves_a_client() {
  struct stat input{};
  return fstat(STDIN_FILENO, &input) == 0 && (S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode)) &&
         isatty(STDOUT_FILENO) == 0;
}

}  // namespace limn::cli
