#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "debug/image_file.h"
#include "debug/own_memory.h"
#include "debug/proc_file.h"

namespace limn::debug {
namespace {

using object::ObjectFile;
using system::Path;

struct Mapping {
  Range range;
  uint64_t inode = 0;
  Path path;  // The kernel keeps it up to date when the file is moved.
  bool is_deleted = false;
};

std::string_view take_field(std::string_view& line, char separator = ' ') {
  const std::string_view field = line.substr(0, line.find(separator));
  line.remove_prefix(std::min(line.find_first_not_of(separator, field.size()), line.size()));
  return field;
}

uint64_t number_in(std::string_view text, int base) {
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

// A line is `begin-end permissions offset device inode path`.
bool read_mapping(std::string_view line, Address address, Mapping& mapping) {
  constexpr std::string_view deleted_mark = " (deleted)";
  const Address begin = number_in(take_field(line, '-'), 16);
  const Range range{.begin = begin, .end = number_in(take_field(line), 16)};
  if (!range.contains(address)) {
    return false;
  }
  for (int skipped = 0; skipped < 3; ++skipped) {
    take_field(line);
  }
  mapping.range = range;
  mapping.inode = number_in(take_field(line), 10);
  mapping.is_deleted = line.ends_with(deleted_mark);
  mapping.path.append(line.substr(0, line.size() - (mapping.is_deleted ? deleted_mark.size() : 0)));
  return true;
}

// Once the main thread has ended, only the second file has any lines.
Mapping mapping_at(Address address) {
  Mapping mapping;
  for (const char* maps : {"/proc/self/maps", "/proc/thread-self/maps"}) {
    if (mapping.range.empty()) {
      search_lines(maps,
                   [&](std::string_view line) { return read_mapping(line, address, mapping); });
    }
  }
  return mapping;
}

// A file without a build id must also be known to be the mapped one.
const ObjectFile* accept(Arena& arena, const ImageCopy& image, Bytes bytes) {
  const Expected<ObjectFile*> file = object::read_object(arena, bytes, image.path);
  const bool is_same =
      file && std::ranges::equal((*file)->build_id, image.build_id) &&
      (!image.build_id.empty() || as_text(bytes).contains(as_text(image.segment_headers)));
  return is_same ? *file : nullptr;
}

const ObjectFile* try_path(Arena& arena, const ImageCopy& image, const char* path) {
  const Expected<Bytes> bytes = arena.map_file(path);
  return bytes ? accept(arena, image, *bytes) : nullptr;
}

const ObjectFile* try_mapping(Arena& arena, const ImageCopy& image) {
  const Mapping mapping = mapping_at(image.range.begin);
  if (mapping.range.empty()) {
    return try_path(arena, image, image.path.data());
  }
  if (!mapping.is_deleted) {
    return try_path(arena, image, mapping.path.c_str());
  }
  // Only a privileged process may open this link.
  const auto digits = [](Address address) { return FixedString<20>::of(Hex{address}); };
  const Path link = Path::of("/proc/self/map_files/", digits(mapping.range.begin).view().substr(2),
                             "-", digits(mapping.range.end).view().substr(2));
  return try_path(arena, image, link.c_str());
}

}  // namespace

Path path_of(const Image& image) {
  if (image.name().starts_with('/')) {
    return Path::of(image.name());
  }
  const Mapping mapping = mapping_at(image.range.begin);
  if (mapping.path.view().starts_with('/')) {
    return mapping.path;
  }
  const char* started_as = own_pointer<const char>(getauxval(AT_EXECFN));
  return Path::of(image.is_program() && started_as != nullptr ? started_as : image.name());
}

ImageCopy::ImageCopy(Arena& arena, const Image& image)
    : range(image.range),
      bias(image.bias),
      path(arena.copy(path_of(image).view())),
      build_id(arena.copy(image.build_id)),
      segment_headers(arena.copy(image.segment_headers)),
      is_program(image.is_program()),
      is_runtime(image.is_runtime()) {}

const ObjectFile* open_file_of(Arena& arena, const ImageCopy& image) {
  // The kernel's own library has no file, but is mapped whole.
  if (image.range.begin == getauxval(AT_SYSINFO_EHDR)) {
    const Address end = align_up(image.range.end, getauxval(AT_PAGESZ));
    return accept(arena, image, own_bytes({.begin = image.range.begin, .end = end}));
  }
  const ObjectFile* file = nullptr;
  const auto attempt = [&](bool is_possible, const char* path) {
    file = file == nullptr && is_possible ? try_path(arena, image, path) : file;
  };
  // These links still open a program that has been deleted.
  attempt(image.is_program, "/proc/self/exe");
  attempt(image.is_program, "/proc/thread-self/exe");
  attempt(!image.build_id.empty(), image.path.data());
  return file != nullptr ? file : try_mapping(arena, image);
}

FileVersion FileVersion::of_path(const char* path) {
  struct stat status{};
  if (stat(path, &status) != 0) {
    return {};
  }
  constexpr int64_t second = 1'000'000'000;
  return {.inode = status.st_ino,
          .modified = (status.st_mtim.tv_sec * second) + status.st_mtim.tv_nsec};
}

FileVersion FileVersion::of_mapping_at(Address address) {
  const Mapping mapping = mapping_at(address);
  return {.inode = mapping.inode,
          .modified = mapping.is_deleted ? 0 : of_path(mapping.path.c_str()).modified};
}

}  // namespace limn::debug
