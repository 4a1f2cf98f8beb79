#pragma once

#include <span>
#include <string_view>

#include "base/core/arena.h"
#include "base/core/bytes.h"
#include "base/core/failure.h"

namespace limn::object {

enum class Format : uint8_t { elf, mach_o, pe };

enum class Compression : uint8_t { none, zlib, zstd, xz, lz4 };

struct Section {
  std::string_view name;  // DWARF's have ELF's names in every format.
  uint32_t index = 0;
  // Where the code or data is, in the addresses that all of Limn uses for this file. See
  // `ObjectFile::placed`.
  Address address = 0;
  uint64_t size = 0;  // After decompression.
  Bytes stored;       // As the file holds it, less any compression header. Empty for `.bss`.
  Compression compression = Compression::none;
  bool is_loaded = false;
  bool is_code = false;
  bool is_thread_local = false;

  // ELF's own fields, for the readers of symbols and relocations.
  uint32_t type = 0;
  uint32_t link = 0;
  uint32_t info = 0;
  uint64_t alignment = 0;

  Range range() const { return {.begin = address, .end = address + size}; }

  // What the file holds of it as it is. PE leaves out the zeros at a section's end.
  Bytes plain_bytes() const { return compression == Compression::none ? stored : Bytes(); }
};

// A part of the file that the loader maps.
struct Segment {
  Address address = 0;
  uint64_t memory_size = 0;
  uint64_t file_offset = 0;
  uint64_t file_size = 0;
  bool is_code = false;
};

// What Mach-O and PE keep outside their sections, for the readers of symbols.
struct LooseTables {
  Bytes symbols;
  Bytes names;
  Bytes function_starts;  // It outlasts stripping.
  Range exports;          // PE's.
  Address imports = 0;    // PE's.
  bool is_stripped = true;
};

// The tables of one executable, library, object file or debug file.
struct ObjectFile {
  std::string_view path;
  Bytes bytes;
  bool is_mapped = false;  // `bytes` is a file mapping, whose pages can be evicted.
  Format format = Format::elf;
  ByteOrder order = ByteOrder::little;
  uint8_t address_size = 0;
  uint16_t machine = 0;  // By ELF's numbers in every format.
  uint32_t machine_flags = 0;
  bool is_relocatable = false;
  // In an object file or a cubin every section starts at 0. Limn places them end to end, so that
  // one number names an instruction; users see the section and the offset within it.
  bool placed = false;
  Address entry = 0;
  Bytes build_id;  // Mach-O's UUID; the GUID and age in PE.
  std::string_view pdb_path;
  LooseTables loose;
  std::span<const Section> sections;
  std::span<const Segment> segments;
  std::span<const Section* const> code_sections;  // In address order.

  const Section* find_section(std::string_view name) const;
  const Section* code_section_at(Address address) const;
  const Section* loaded_section_at(Address address) const;
  bool has_dwarf() const;
  // The address of the file's first byte, which is where its first mapping starts in a process.
  Address image_base() const;
};

// Returns what `ObjectFile::code_sections` holds.
std::span<const Section* const> list_code(Arena& arena, std::span<const Section> sections);

// Which part of a universal Mach-O file is wanted. It may be left empty if there is only one.
struct SliceChoice {
  std::string_view arch;
  Bytes uuid;
};

// Whether it starts as ELF, Mach-O or PE does, or as a kind that `read_object` refuses by name.
// An index does not count, since it can be made again.
bool is_known_format(Bytes bytes);

// `path` is only kept for messages and for finding the files that this one names.
Expected<ObjectFile*> read_object(Arena& arena, Bytes bytes, std::string_view path,
                                  const SliceChoice& choice = {});

// `path` may be that of a dSYM bundle too.
Expected<ObjectFile*> open_object(Arena& arena, std::string_view path,
                                  const SliceChoice& choice = {});

// For all but symbolizing.
Expected<void> require_elf(const ObjectFile& file);

}  // namespace limn::object
