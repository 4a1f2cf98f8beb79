#include <dirent.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>

#include "base/core/system.h"

namespace limn::system {

// These two are only hints.
void provide_pages(Bytes /*part*/) {}
void discard_pages(Bytes /*part*/) {}
void evict_file_pages(Bytes /*part*/) {}

Path real_path(const char* path) {
  std::array<char, PATH_MAX> real{};
  return Path::of(realpath(path, real.data()) != nullptr ? real.data() : path);
}

void list_folder(const char* path, FunctionRef<void(std::string_view)> visit) {
  if (DIR* folder = opendir(path)) {
    while (const dirent* entry = readdir(folder)) {
      visit(entry->d_name);
    }
    closedir(folder);
  }
}

// Before macOS 14.4 no public call waits on an address, so a waiter looks again and again.
void wait_while_equal(const std::atomic<uint32_t>& /*word*/, uint32_t /*value*/) {
  constexpr useconds_t pause = 100;
  usleep(pause);
}

void wake_all(const std::atomic<uint32_t>& /*word*/) {}

}  // namespace limn::system
