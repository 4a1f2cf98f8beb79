#include "debug/linux/kept_files.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>

#include "object/debug_file.h"

namespace limn::debug {
namespace {

constexpr const char* program_link = "/proc/self/exe";

struct KeptFile {
  Address image_start = 0;
  uint64_t stamp = 0;
  void* pages = nullptr;
  size_t size = 0;
};

// An entry is written once, before it is counted.
constinit std::array<KeptFile, 1024> kept_files{};
constinit std::atomic<size_t> kept_count = 0;

std::span<const KeptFile> all_kept_files() {
  return std::span(kept_files).first(kept_count);
}

// It cannot be read until it is needed, since `mlockall` would otherwise load all of it.
void keep_file(const Image& image, const char* path) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (descriptor < 0) {
    return;
  }
  struct stat status{};
  if (kept_count < kept_files.size() && fstat(descriptor, &status) == 0) {
    const auto size = static_cast<size_t>(status.st_size);
    void* pages = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE, descriptor, 0);
    if (pages != MAP_FAILED) {
      kept_files[kept_count] = {
          .image_start = image.range.begin, .stamp = image.stamp(), .pages = pages, .size = size};
      ++kept_count;
    }
  }
  close(descriptor);
}

// Where address space is limited, it is left to the program.
void keep_files_of(const Image& image, const char* path) {
  rlimit limit{};
  const bool is_kept = std::ranges::find(all_kept_files(), image.stamp(), &KeptFile::stamp) !=
                       all_kept_files().end();
  if (is_kept || getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) {
    return;
  }
  if (!image.build_id.empty()) {
    keep_file(image, object::path_by_build_id(object::system_debug_folder, image.build_id).c_str());
  }
  keep_file(image, path);
}

// A library that has Limn in it may be unloaded, and would leave its mappings behind.
[[gnu::constructor(101)]] void keep_own_program_file() {
  const int saved_errno = errno;
  const std::optional<Image> own = find_image(reinterpret_cast<Address>(&keep_file));
  if (own && own->is_program()) {
    keep_files_of(*own, program_link);
  }
  errno = saved_errno;
}

int keep_loaded(dl_phdr_info* info, size_t /*size*/, void* /*context*/) {
  const std::span segments(info->dlpi_phdr, info->dlpi_phnum);
  const auto first = std::ranges::find(segments, PT_LOAD, &ElfW(Phdr)::p_type);
  const std::optional<Image> image =
      first != segments.end() ? find_image(info->dlpi_addr + first->p_vaddr) : std::nullopt;
  if (image && (image->is_program() || !image->build_id.empty())) {
    keep_files_of(*image, image->is_program() ? program_link : info->dlpi_name);
  }
  return 0;
}

}  // namespace

void keep_loaded_files() {
  dl_iterate_phdr(keep_loaded, nullptr);
}

const object::ObjectFile* open_kept_file(Arena& arena, const ImageCopy& image) {
  for (const KeptFile& kept : all_kept_files()) {
    if (kept.image_start != image.range.begin || mprotect(kept.pages, kept.size, PROT_READ) != 0) {
      continue;
    }
    const Bytes bytes(static_cast<const uint8_t*>(kept.pages), kept.size);
    if (const object::ObjectFile* file = try_bytes(arena, image, bytes)) {
      return file;
    }
  }
  return nullptr;
}

}  // namespace limn::debug
