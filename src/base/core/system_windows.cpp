#include <windows.h>

#include <algorithm>
#include <bit>

#include "base/core/system.h"
#include "base/core/wide_text.h"

namespace limn::system {
namespace {

std::unexpected<Failure> describe(DWORD error) {
  switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
      return no_such_file();
    case ERROR_ACCESS_DENIED:
      return fail("permission denied");
    case ERROR_SHARING_VIOLATION:
      return fail("another program has locked it");
    case ERROR_TOO_MANY_OPEN_FILES:
      return too_many_open_files();
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_COMMITMENT_LIMIT:
      return out_of_memory();
    default:
      return fail("cannot be read (system error ", error, ")");
  }
}

// It opens a folder too, and keeps nobody from changing or deleting the file.
HANDLE open_shared(const char* path, DWORD access) {
  return CreateFileW(WideText::of(path).c_str(), access,
                     FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, OPEN_EXISTING,
                     FILE_FLAG_BACKUP_SEMANTICS, nullptr);
}

Expected<Bytes> map_handle(HANDLE file) {
  BY_HANDLE_FILE_INFORMATION status{};
  if (GetFileType(file) != FILE_TYPE_DISK) {
    return fail("is a pipe or a device; save it as a file first");
  }
  if (GetFileInformationByHandle(file, &status) == 0) {
    return describe(GetLastError());
  }
  if ((status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
    return is_a_directory();
  }
  const uint64_t size = (uint64_t{status.nFileSizeHigh} << 32) | status.nFileSizeLow;
  if (size == 0) {
    return Bytes();
  }
  HANDLE mapping = CreateFileMappingW(file, nullptr, PAGE_READONLY, 0, 0, nullptr);
  if (mapping == nullptr) {
    return describe(GetLastError());
  }
  const void* start = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
  const DWORD error = GetLastError();
  CloseHandle(mapping);
  if (start == nullptr) {
    return describe(error);
  }
  return Bytes(static_cast<const uint8_t*>(start), size);
}

}  // namespace

Path narrowed(std::wstring_view text) {
  constexpr size_t most_bytes_a_unit = 3;
  std::array<char, most_bytes_a_unit * sizeof(Path)> bytes{};
  const size_t count = std::min(text.size(), sizeof(Path));
  const int size = WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(count),
                                       bytes.data(), bytes.size(), nullptr, nullptr);
  return Path::of(std::string_view(bytes.data(), size));
}

void* reserve_pages(size_t size) {
  return VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void release_pages(void* pages, size_t /*size*/) {
  VirtualFree(pages, 0, MEM_RELEASE);
}

// These two are only hints.
void provide_pages(Bytes /*part*/) {}
void discard_pages(Bytes /*part*/) {}
void evict_file_pages(Bytes /*part*/) {}

Expected<Bytes> map_file(const char* path) {
  HANDLE file = open_shared(path, GENERIC_READ);
  if (file == INVALID_HANDLE_VALUE) {
    return describe(GetLastError());
  }
  Expected<Bytes> bytes = map_handle(file);
  CloseHandle(file);
  return bytes;
}

FileStamp stamp_of(const char* path) {
  constexpr int64_t nanoseconds_a_tick = 100;
  constexpr int64_t ticks_before_1970 = 116'444'736'000'000'000;
  WIN32_FILE_ATTRIBUTE_DATA status{};
  if (GetFileAttributesExW(WideText::of(path).c_str(), GetFileExInfoStandard, &status) == 0) {
    return {};
  }
  const auto ticks = std::bit_cast<int64_t>(status.ftLastWriteTime);
  return {.size = (uint64_t{status.nFileSizeHigh} << 32) | status.nFileSizeLow,
          .modified = (ticks - ticks_before_1970) * nanoseconds_a_tick};
}

void unmap_file(Bytes file) {
  if (!file.empty()) {
    UnmapViewOfFile(file.data());
  }
}

// It has forward slashes, at which the readers take paths apart.
Path real_path(const char* path) {
  std::array<wchar_t, sizeof(Path)> whole{};
  const DWORD size =
      GetFullPathNameW(WideText::of(path).c_str(), whole.size(), whole.data(), nullptr);
  if (size == 0 || size >= whole.size()) {
    return Path::of(path);
  }
  std::ranges::replace(whole, L'\\', L'/');
  return narrowed({whole.data(), size});
}

void list_folder(const char* path, FunctionRef<void(std::string_view)> visit) {
  WIN32_FIND_DATAW entry{};
  HANDLE search = FindFirstFileW(WideText::of(Path::of(path, "/*").view()).c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) {
    return;
  }
  do {
    visit(narrowed(entry.cFileName).view());
  } while (FindNextFileW(search, &entry) != 0);
  FindClose(search);
}

// `WaitOnAddress` would be one more library for users to link, so a waiter looks again and again.
void wait_while_equal(const std::atomic<uint32_t>& /*word*/, uint32_t /*value*/) {
  Sleep(1);
}

void wake_all(const std::atomic<uint32_t>& /*word*/) {}

}  // namespace limn::system
