#pragma once

#include <array>
#include <string_view>

namespace limn::cli {

// Sends the pages of a mapped file by reference, through a pipe. The receiver then copies them from
// the page cache, as it would if it read the file.
class Splicer {
 public:
  Splicer();
  ~Splicer();
  Splicer(const Splicer&) = delete;
  Splicer& operator=(const Splicer&) = delete;

  // Returns how many of the first bytes were sent. It is not all if the system refuses any step,
  // and the caller then writes the rest.
  size_t send(int socket, std::string_view bytes);

 private:
  std::array<int, 2> pipe_ = {-1, -1};
  bool has_failed_ = false;  // The pipe may then hold bytes that were not sent.
};

}  // namespace limn::cli
