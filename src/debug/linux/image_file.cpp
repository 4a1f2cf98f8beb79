#include "debug/image_file.h"

#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/core/maps_line.h"
#include "debug/linux/kept_files.h"
#include "debug/linux/own_memory.h"
#include "debug/linux/proc_file.h"
#include "debug/system_symbols.h"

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

bool read_mapping(std::string_view text, Address address, Mapping& mapping) {
  const std::optional<MapsLine> line = MapsLine::parse(text);
  if (!line || !line->range.contains(address)) {
    return false;
  }
  mapping.range = line->range;
  mapping.inode = line->inode;
  mapping.is_deleted = line->is_deleted;
  line->write_path([&](std::string_view piece) { mapping.path.append(piece); });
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

// All is in the files.
void ask_system(const ImageCopy& /*image*/, const ObjectFile& /*file*/, Address /*address*/,
                FunctionRef<void(const SourceLocation&)> /*visit*/) {}

Address bias_of(const Image& image) {
  return image.bias;
}

const ObjectFile* open_file_of(Arena& arena, const ImageCopy& image) {
  // The kernel's own library has no file, but is mapped whole.
  if (image.range.begin == getauxval(AT_SYSINFO_EHDR)) {
    const Address end = align_up(image.range.end, getauxval(AT_PAGESZ));
    return try_bytes(arena, image, own_bytes({.begin = image.range.begin, .end = end}));
  }
  const ObjectFile* file = nullptr;
  const auto attempt = [&](bool is_possible, const char* path) {
    file = file == nullptr && is_possible ? try_path(arena, image, path) : file;
  };
  // These links still open a program that has been deleted.
  attempt(image.is_program, "/proc/self/exe");
  attempt(image.is_program, "/proc/thread-self/exe");
  attempt(!image.build_id.empty(), image.path.data());
  file = file != nullptr ? file : try_mapping(arena, image);
  return file != nullptr ? file : open_kept_file(arena, image);
}

FileVersion FileVersion::of_mapping_at(Address address) {
  const Mapping mapping = mapping_at(address);
  return {.inode = mapping.inode,
          .modified = mapping.is_deleted ? 0 : of_path(mapping.path.c_str()).modified};
}

}  // namespace limn::debug
