#include <fcntl.h>
#include <linux/futex.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "base/core/cursor.h"
#include "base/core/system.h"

namespace limn::system {
namespace {

size_t page_size() {
  return getauxval(AT_PAGESZ);
}

size_t distance_to_boundary(const void* pointer, size_t boundary) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  return align_up(address, boundary) - address;
}

void advise_whole_pages(Bytes part, int advice) {
  const size_t lead = distance_to_boundary(part.data(), page_size());
  if (lead < part.size()) {
    const size_t size = (part.size() - lead) / page_size() * page_size();
    madvise(const_cast<uint8_t*>(part.data()) + lead, size, advice);
  }
}

}  // namespace

void provide_pages(Bytes part) {
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which kernels before 5.14 refuse.
  advise_whole_pages(part, populate_write);
}

void discard_pages(Bytes part) {
  advise_whole_pages(part, MADV_DONTNEED);
}

void evict_file_pages(Bytes part) {
  advise_whole_pages(part, MADV_DONTNEED);
}

// realpath() allocates, so the kernel is asked what it calls the open file.
Path real_path(const char* path) {
  const int descriptor = open(path, O_PATH | O_CLOEXEC);
  if (descriptor < 0) {
    return Path::of(path);
  }
  std::array<char, sizeof(Path)> target{};
  const auto link = FixedString<32>::of("/proc/self/fd/", descriptor);
  const ssize_t length = readlink(link.c_str(), target.data(), target.size());
  close(descriptor);
  if (length <= 0) {
    return Path::of(path);
  }
  return Path::of(std::string_view(target.data(), static_cast<size_t>(length)));
}

// opendir() allocates too. An entry is an inode, an offset, its own size, a type and the name.
void list_folder(const char* path, FunctionRef<void(std::string_view)> visit) {
  constexpr size_t size_offset = 16;
  constexpr size_t name_offset = 19;
  const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) {
    return;
  }
  alignas(8) std::array<uint8_t, 2048> buffer{};
  long size = 0;
  while ((size = syscall(SYS_getdents64, descriptor, buffer.data(), buffer.size())) > 0) {
    for (Bytes rest = Bytes(buffer).first(size); !rest.empty();) {
      visit(Cursor(rest, host_order, name_offset).c_string());
      rest = rest.subspan(Cursor(rest, host_order, size_offset).u16());
    }
  }
  close(descriptor);
}

void wait_while_equal(const std::atomic<uint32_t>& word, uint32_t value) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr, nullptr, 0);
}

void wake_all(const std::atomic<uint32_t>& word) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace limn::system
