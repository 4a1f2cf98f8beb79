#pragma once

#include <atomic>
#include <cstddef>

#include "base/core/bytes.h"
#include "base/core/failure.h"
#include "base/core/function_ref.h"

// All that the readers ask of the operating system. Each platform has one file that implements it,
// and Linux and macOS share another. On Linux nothing here uses the heap or takes a lock, so all of
// it may be called from a signal handler.
namespace limn::system {

// Zeroed memory, or null. Pages cost nothing until they are touched.
void* reserve_pages(size_t size);
void release_pages(void* pages, size_t size);

// Has the system provide reserved pages now, not when they are first written. Their contents stay.
void provide_pages(Bytes part);

// Gives the memory of reserved pages back, where the system can. Their contents are undefined then.
void discard_pages(Bytes part);

// Maps a regular file for reading. An empty file gives no bytes.
Expected<Bytes> map_file(const char* path);
void unmap_file(Bytes file);

// Takes a part of a mapped file out of this process's resident memory. It stays readable.
void evict_file_pages(Bytes part);

// Tells one state of a file from another. All its members are 0 where there is no file.
struct FileStamp {
  uint64_t inode = 0;  // Always 0 on Windows.
  uint64_t size = 0;
  int64_t modified = 0;  // In nanoseconds since 1970.

  bool operator==(const FileStamp&) const = default;
};

FileStamp stamp_of(const char* path);

using Path = FixedString<2047>;

// The absolute path with every symbolic link followed; `path` itself where that cannot be told.
Path real_path(const char* path);

// Visits the names in a folder, if it is one.
void list_folder(const char* path, FunctionRef<void(std::string_view)> visit);

// Sleeps while `word` holds `value`. It may return early.
void wait_while_equal(const std::atomic<uint32_t>& word, uint32_t value);
void wake_all(const std::atomic<uint32_t>& word);

}  // namespace limn::system
