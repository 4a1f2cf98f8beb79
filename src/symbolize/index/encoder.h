#pragma once

#include <bit>
#include <string>
#include <string_view>

#include "base/core/bytes.h"

namespace limn::symbolize::index {

// One part of an index that is being made.
class Encoder {
 public:
  size_t size() const { return bytes_.size(); }
  const std::string& bytes() const { return bytes_; }

  // Adds a little-endian number of so many bytes.
  void add_fixed(uint64_t number, size_t size) {
    const uint64_t little = host_order == ByteOrder::little ? number : std::byteswap(number);
    bytes_.append(reinterpret_cast<const char*>(&little), size);
  }

  // Adds LEB128.
  void add(uint64_t number) {
    for (; number >= 0x80; number >>= 7) {
      bytes_ += static_cast<char>(number | 0x80);
    }
    bytes_ += static_cast<char>(number);
  }

  void add_text(std::string_view text) {
    add(text.size());
    bytes_ += text;
  }

 private:
  std::string bytes_;
};

}  // namespace limn::symbolize::index
