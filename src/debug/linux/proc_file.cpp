#include "debug/linux/proc_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/core/system.h"
#include "debug/posix/interruptions.h"

namespace limn::debug {

bool search_lines(const char* path, FunctionRef<bool(std::string_view)> take) {
  const NoCancelling no_cancelling;
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    return false;
  }
  system::Path line;
  std::array<char, 1024> piece;
  for (bool is_done = false; !is_done;) {
    const ssize_t size = read(descriptor, piece.data(), piece.size());
    if (size <= 0) {
      is_done = size == 0 || errno != EINTR;
      if (size == 0 && !line.empty()) {
        take(line.view());
      }
      continue;
    }
    for (std::string_view rest(piece.data(), size); !rest.empty() && !is_done;) {
      const size_t end = rest.find('\n');
      line.append(rest.substr(0, end));
      if (end == std::string_view::npos) {
        break;
      }
      is_done = take(line.view());
      line.clear();
      rest.remove_prefix(end + 1);
    }
  }
  close(descriptor);
  return true;
}

}  // namespace limn::debug
