#pragma once

#include <array>
#include <string_view>

namespace limn::debug {

// A C++ name as its author would have written it: without the standard library's default template
// arguments, inline namespaces and ABI tags, and with aliases such as `std::string`. An argument is
// dropped only if it is exactly the default, so two types never get one name. It uses no heap.
class ShortName {
 public:
  explicit ShortName(std::string_view whole);

  // The whole name, if even the short one is too long to be held here.
  std::string_view view() const { return is_held_ ? text() : whole_; }

 private:
  std::string_view text() const { return {buffer_.data(), size_}; }
  void close_template();
  void use_alias(size_t name_start);

  std::string_view whole_;
  std::array<char, 4096> buffer_;
  size_t size_ = 0;
  bool is_held_ = false;
};

}  // namespace limn::debug
