#include <fcntl.h>
#include <linux/futex.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>

#include "base/system.h"

namespace limn::system {
namespace {

size_t page_size() {
  return getauxval(AT_PAGESZ);
}

// strerror() may translate, and so allocate.
std::unexpected<Failure> describe(int error) {
  switch (error) {
    case ENOENT:
    case ENOTDIR:
      return fail(missing_file);
    case EACCES:
    case EPERM:
      return fail("permission denied");
    case ELOOP:
      return fail("too many levels of symbolic links");
    case ENAMETOOLONG:
      return fail("the file name is too long");
    case EMFILE:
    case ENFILE:
      return fail(no_descriptors);
    case ENOMEM:
      return out_of_memory();
    default:
      return fail("cannot be read (system error ", error, ")");
  }
}

Expected<Bytes> map_descriptor(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) {
    return describe(errno);
  }
  if (S_ISDIR(status.st_mode)) {
    return fail("is a directory, not a file");
  }
  if (!S_ISREG(status.st_mode)) {
    return fail("is a pipe or a device; save it as a file first");
  }
  if (status.st_size == 0) {
    return Bytes();
  }
  const auto size = static_cast<size_t>(status.st_size);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) {
    return describe(errno);
  }
  return Bytes(static_cast<const uint8_t*>(start), size);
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

// Huge pages are not asked for. They save a little where they are at hand, but in a virtual machine
// that gives free ones back to its host, each costs more than 512 small ones.
void* reserve_pages(size_t size) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? nullptr : start;
}

void release_pages(void* pages, size_t size) {
  munmap(pages, size);
}

void provide_pages(Bytes part) {
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which kernels before 5.14 refuse.
  advise_whole_pages(part, populate_write);
}

Expected<Bytes> map_file(const char* path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (descriptor < 0) {
    return describe(errno);
  }
  Expected<Bytes> file = map_descriptor(descriptor);
  close(descriptor);
  return file;
}

void unmap_file(Bytes file) {
  if (!file.empty()) {
    munmap(const_cast<uint8_t*>(file.data()), file.size());
  }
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

void wait_while_equal(const std::atomic<uint32_t>& word, uint32_t value) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr, nullptr, 0);
}

void wake_all(const std::atomic<uint32_t>& word) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace limn::system
