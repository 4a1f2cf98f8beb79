#include "gdb/connection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <numeric>
#include <utility>

#include "base/core/numbers.h"

namespace limn::gdb {
namespace {

constexpr char interrupt = '\x03';

uint8_t checksum_of(std::string_view text) {
  const Bytes bytes = as_bytes(text);
  return std::accumulate(bytes.begin(), bytes.end(), uint8_t{0});
}

}  // namespace

std::string hex_of(Bytes bytes) {
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::optional<std::string> text_of_hex(std::string_view digits) {
  std::string text;
  for (; digits.size() >= 2; digits.remove_prefix(2)) {
    const std::optional<uint64_t> byte = parse_hex(digits.substr(0, 2));
    if (!byte) {
      return std::nullopt;
    }
    text += static_cast<char>(*byte);
  }
  return digits.empty() ? std::optional(text) : std::nullopt;
}

bool Connection::read_more() {
  std::array<char, 4096> piece{};
  ssize_t count = 0;
  do {
    count = has_ended_ ? 0 : read(input_, piece.data(), piece.size());
  } while (count < 0 && errno == EINTR);
  has_ended_ = count <= 0;
  buffer_.erase(0, std::exchange(taken_, 0)).append(piece.data(), std::max<ssize_t>(count, 0));
  return !has_ended_;
}

std::optional<char> Connection::take() {
  return taken_ < buffer_.size() || read_more() ? std::optional(buffer_[taken_++]) : std::nullopt;
}

void Connection::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(output_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) {
      has_ended_ = true;
      buffer_.resize(taken_);
      return;
    }
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

// Takes the checksum that follows a packet's text. Returns whether the packet is to be answered.
bool Connection::accept(std::string_view text) {
  const std::string digits{take().value_or(0), take().value_or(0)};
  const bool is_too_long = text.size() > max_packet_size;
  const bool is_sound = parse_hex(digits) == checksum_of(text);
  if (acknowledges_) {
    write(is_sound || is_too_long ? "+" : "-");
  }
  if (is_too_long) {
    send("E.the packet is too long");
  } else if (!is_sound && !acknowledges_) {
    send("E.the packet's checksum is wrong");
  }
  return is_sound && !is_too_long;
}

std::optional<std::string> Connection::receive() {
  std::optional<std::string> text;  // It is empty between packets.
  while (const std::optional<char> next = take()) {
    if (*next == '$') {
      text.emplace();
    } else if (!text) {
      write(*next == '-' && acknowledges_ ? last_sent_ : "");
    } else if (*next != '#') {
      text->append(text->size() <= max_packet_size ? 1 : 0, *next);
    } else if (accept(*text)) {
      return text;
    } else {
      text.reset();
    }
  }
  return std::nullopt;
}

void Connection::send(std::string_view text) {
  constexpr char escape = '}';
  constexpr char escaped_bit = 0x20;
  std::string escaped;
  for (const char each : text) {
    const bool is_special = each == '$' || each == '#' || each == '*' || each == escape;
    escaped.append(is_special ? 1 : 0, escape);
    escaped += is_special ? static_cast<char>(each ^ escaped_bit) : each;
  }
  last_sent_ = fmt::format("${}#{:02x}", escaped, checksum_of(escaped));
  write(last_sent_);
}

void Connection::show(std::string_view text) {
  constexpr size_t piece_size = 4096;
  for (size_t start = 0; start < text.size(); start += piece_size) {
    send("O" + hex_of(as_bytes(text.substr(start, piece_size))));
  }
}

bool Connection::is_interrupted() {
  pollfd input{.fd = input_, .events = POLLIN};
  // What else comes meanwhile is kept, up to a limit.
  if (buffer_.size() - taken_ < max_packet_size && poll(&input, 1, 0) > 0) {
    read_more();
  }
  const size_t place = buffer_.find(interrupt, taken_);
  if (place != std::string::npos) {
    buffer_.erase(place, 1);
  }
  return place != std::string::npos || has_ended_;
}

}  // namespace limn::gdb
