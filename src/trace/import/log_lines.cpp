#include "trace/import/log_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/host/error.h"
#include "base/host/text.h"

namespace limn::trace {
namespace {

// A piece of this size is still in the processor's cache when it is parsed.
constexpr size_t read_size = 1 << 16;

}  // namespace

bool LogLines::read_more() {
  if (has_ended_) {
    return false;
  }
  const size_t kept = rest_.size();
  if (kept != 0 && rest_.data() != buffer_.data()) {
    std::memmove(buffer_.data(), rest_.data(), kept);
  }
  buffer_.resize(std::max(buffer_.size(), kept + read_size));
  const size_t size = text_->read(std::span(buffer_).subspan(kept, read_size));
  if (has_lone_returns_) {
    std::ranges::replace(std::span(buffer_).subspan(kept, size), '\r', '\n');
  }
  rest_ = {buffer_.data(), kept + size};
  read_count_ += size;
  has_ended_ = size == 0;
  return !has_ended_;
}

void LogLines::detect_line_ends() {
  const std::string_view start = peek(read_size);
  has_lone_returns_ = start.contains('\r') && !start.contains('\n');
  if (has_lone_returns_) {
    std::ranges::replace(buffer_, '\r', '\n');
  }
}

size_t LogLines::read_to_line_end() {
  bool is_too_long = false;
  size_t searched = 0;
  const uint64_t start = offset();
  while (true) {
    const size_t end = rest_.find('\n', searched);
    const bool is_whole = end != std::string_view::npos;
    if (!is_too_long && std::min(end, rest_.size()) > max_line_size) {
      is_too_long = true;
      ++number_;
      skip();
      warn(fmt::format("lines longer than {} MiB were skipped", max_line_size >> 20));
    }
    if (is_whole && !is_too_long) {
      return end;
    }
    if (is_too_long) {
      rest_.remove_prefix(is_whole ? end + 1 : rest_.size());
      is_too_long = !is_whole;
    }
    if (offset() - start > max_skipped_line_size) {
      fail(fmt::format("it goes on for {} MiB without a line that a log could have",
                       max_skipped_line_size >> 20));
    }
    searched = is_whole ? 0 : rest_.size();
    if (!is_whole && !read_more()) {
      return std::string_view::npos;
    }
  }
}

std::string_view LogLines::peek(size_t size) {
  while (rest_.size() < size && read_more()) {
  }
  return rest_;
}

std::string_view LogLines::take_cut_line() {
  const std::string_view line = std::exchange(rest_, {});
  ++number_;
  is_at_cut_line_ = true;
  return trimmed(line).empty() ? "" : line;
}

bool LogLines::skip_cut_line() {
  if (take_cut_line().empty()) {
    return false;
  }
  skip();
  warn("its last line has no end, so it may be cut and was skipped");
  return true;
}

void LogLines::skip() {
  summary_.is_cut = summary_.is_cut || is_at_cut_line_;
  if (summary_.skipped_lines++ == 0) {
    summary_.first_skipped_line = number_;
  }
}

void LogLines::fail(const std::string& problem) const {
  throw Error({path_, number_}, problem);
}

void LogLines::warn(const std::string& warning) {
  if (std::ranges::find(summary_.warnings, warning) == summary_.warnings.end()) {
    summary_.warnings.push_back(warning);
  }
}

}  // namespace limn::trace
