#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/core/bytes.h"

// The packets of gdb's remote protocol, which are `$TEXT#CHECKSUM`.
namespace limn::gdb {

constexpr size_t max_packet_size = 1 << 16;

std::string hex_of(Bytes bytes);
std::optional<std::string> text_of_hex(std::string_view digits);

class Connection {
 public:
  // These are file descriptors, which stay open.
  Connection(int input, int output) : input_(input), output_(output) {}

  // Waits for the next sound packet, and answers any other itself. Returns nothing once gdb has
  // gone.
  std::optional<std::string> receive();

  void send(std::string_view text);

  // Sends text for gdb's console. gdb takes it only while it waits for a stop or for a monitor.
  void show(std::string_view text);

  void stop_acknowledging() { acknowledges_ = false; }

  // Returns whether gdb has sent an interrupt, or has gone. It does not wait.
  bool is_interrupted();

 private:
  bool read_more();
  std::optional<char> take();
  bool accept(std::string_view text);
  void write(std::string_view bytes);

  int input_;
  int output_;
  std::string buffer_;
  size_t taken_ = 0;
  std::string last_sent_;
  bool acknowledges_ = true;
  bool has_ended_ = false;
};

}  // namespace limn::gdb
