#include "object/object_file.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/core/arena_list.h"
#include "object/dsym.h"
#include "object/elf.h"
#include "object/mach_o.h"
#include "object/pe.h"

namespace limn::object {
namespace {

struct ForeignFormat {
  std::string_view magic;
  std::string_view explanation;
  ErrorCode code;
};

// Files that people hand to a symbolizer by mistake, and what to do instead.
constexpr std::array foreign_formats = std::to_array<ForeignFormat>({
    {"!<arch>\n", "is an archive; extract the object that you want with `ar x`"},
    {"!<thin>\n", "is a thin archive; name the object that you want"},
    {"LIMNINDX", "is an index, which can only be symbolized; this needs the binary",
     error_code::is_index},
    {"#!", "is a script, not a compiled program"},
    {"BC\xc0\xde", "is LLVM bitcode, which has no addresses yet; name the linked program"},
    {"\xca\xfe\xba\xbe", "is a Java class file"},
    {"Microsoft C/C++ MSF", "is a PDB, which only limn::debug reads, on Windows"},
    {"\x64\x86", "is a COFF object file; name the linked program"},
    {"\x50\xed\x55\xba", "is a bare fat binary; extract its cubins with `cuobjdump -xelf all`"},
    {"__CLANG_OFFLOAD_BUNDLE__",
     "is an offload bundle; extract its code objects with `clang-offload-bundler`"},
    {"\x1f\x8b", "is compressed with gzip; decompress it first"},
    {"\xfd"
     "7zXZ",
     "is compressed with xz; decompress it first"},
    {"\x28\xb5\x2f\xfd", "is compressed with zstd; decompress it first"},
});

std::unexpected<Failure> explain_foreign(Bytes bytes) {
  if (bytes.empty()) {
    return fail("the file is empty");
  }
  for (const ForeignFormat& format : foreign_formats) {
    if (as_text(bytes).starts_with(format.magic)) {
      return fail_as(format.code, format.explanation);
    }
  }
  return fail("not an ELF, Mach-O or PE file");
}

std::optional<Format> format_of(Bytes bytes) {
  if (as_text(bytes).starts_with(elf::magic)) {
    return Format::elf;
  }
  if (mach_o::has_magic(bytes)) {
    return Format::mach_o;
  }
  return as_text(bytes).starts_with(pe::magic) ? std::optional(Format::pe) : std::nullopt;
}

Expected<void> read_tables(Arena& arena, ObjectFile& file, const SliceChoice& choice) {
  switch (file.format) {
    case Format::mach_o:
      return mach_o::read_tables(arena, file, choice);
    case Format::pe:
      return pe::read_tables(arena, file);
    case Format::elf:
      break;
  }
  return elf::read_tables(arena, file);
}

}  // namespace

std::span<const Section* const> list_code(Arena& arena, std::span<const Section> sections) {
  ScratchList<const Section*> code(arena);
  for (const Section& section : sections) {
    if (section.is_code && !section.range().empty()) {
      code.push_back(&section);
    }
  }
  std::ranges::sort(
      code, {}, [](const Section* section) { return std::pair(section->address, section->size); });
  return code.keep();
}

const Section* ObjectFile::find_section(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &Section::name);
  return found == sections.end() ? nullptr : &*found;
}

const Section* ObjectFile::code_section_at(Address address) const {
  const auto after = std::ranges::upper_bound(code_sections, address, {}, &Section::address);
  if (after == code_sections.begin() || !after[-1]->range().contains(address)) {
    return nullptr;
  }
  return after[-1];
}

const Section* ObjectFile::loaded_section_at(Address address) const {
  const auto found = std::ranges::find_if(sections, [&](const Section& section) {
    return section.is_loaded && !section.is_thread_local && section.range().contains(address);
  });
  return found == sections.end() ? nullptr : &*found;
}

bool ObjectFile::has_dwarf() const {
  constexpr std::array<std::string_view, 4> names = {".debug_info", ".zdebug_info", ".debug_line",
                                                     ".zdebug_line"};
  return std::ranges::any_of(names, [&](std::string_view name) {
    const Section* section = find_section(name);
    return section != nullptr && !section->stored.empty();
  });
}

Address ObjectFile::image_base() const {
  return segments.empty()
             ? 0
             : segments[0].address - std::min(segments[0].address, segments[0].file_offset);
}

bool is_known_format(Bytes bytes) {
  const auto fits = [&](const ForeignFormat& format) {
    return as_text(bytes).starts_with(format.magic) && format.code != error_code::is_index;
  };
  return format_of(bytes) || std::ranges::any_of(foreign_formats, fits);
}

Expected<ObjectFile*> read_object(Arena& arena, Bytes bytes, std::string_view path,
                                  const SliceChoice& choice) {
  const std::optional<Format> format = format_of(bytes);
  if (!format) {
    return explain_foreign(bytes);
  }
  auto* file = arena.make<ObjectFile>();
  if (file == nullptr) {
    return out_of_memory();
  }
  file->path = arena.copy(path);
  file->bytes = bytes;
  file->format = *format;
  if (const Expected<void> read = read_tables(arena, *file, choice); !read) {
    return std::unexpected(read.error());
  }
  file->code_sections = list_code(arena, file->sections);
  if (arena.exhausted()) {
    return out_of_memory();
  }
  return file;
}

Expected<ObjectFile*> open_object(Arena& arena, std::string_view path, const SliceChoice& choice) {
  if (path.contains('\0')) {
    return no_such_file();
  }
  const Expected<Bytes> bytes = arena.map_file(arena.copy(path).data());
  if (!bytes) {
    return bytes.error().code == error_code::is_directory ? open_bundle(arena, path, choice)
                                                          : std::unexpected(bytes.error());
  }
  Expected<ObjectFile*> file = read_object(arena, *bytes, path, choice);
  if (file) {
    (*file)->is_mapped = true;
  }
  return file;
}

Expected<void> require_elf(const ObjectFile& file) {
  if (file.format == Format::elf) {
    return {};
  }
  return fail("is a ", file.format == Format::pe ? "PE" : "Mach-O",
              " file, which can only be symbolized; this needs ELF");
}

}  // namespace limn::object
