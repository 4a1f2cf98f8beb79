#include "object/pe.h"

#include <algorithm>
#include <charconv>

#include "base/core/arena_list.h"
#include "base/core/cursor.h"
#include "object/elf.h"
#include "object/stored_section.h"

namespace limn::object::pe {
namespace {

constexpr ByteOrder pe_order = ByteOrder::little;
constexpr uint64_t section_header_size = 40;
constexpr uint64_t symbol_size = 18;

constexpr uint32_t may_run = 0x20000000;

enum class Directory : uint8_t { exports = 0, imports = 1, functions = 3, debug = 6 };

struct Headers {
  uint16_t machine = 0;
  uint8_t address_size = 0;
  uint32_t symbols_offset = 0;
  uint32_t symbol_count = 0;
  uint32_t entry = 0;
  uint16_t flags = 0;
  Bytes directories;
  Identity identity;

  // Its distances from the base.
  Range find(Directory directory) const {
    Cursor cursor(directories, pe_order, static_cast<uint64_t>(directory) * 8);
    const Address begin = cursor.u32();
    return {.begin = begin, .end = begin + cursor.u32()};
  }
};

uint16_t elf_machine_of(uint16_t machine) {
  switch (machine) {
    case 0x8664:
      return elf::machine::x86_64;
    case 0x14c:
      return elf::machine::x86;
    case 0xaa64:
      return elf::machine::aarch64;
    default:
      return 0;
  }
}

void read_image_header(Cursor cursor, Headers& headers) {
  constexpr uint16_t wide_kind = 0x20b;
  headers.address_size = cursor.u16() == wide_kind ? 8 : 4;
  cursor.skip(14);  // The linker's version, and sizes.
  headers.entry = cursor.u32();
  cursor.skip(12 - headers.address_size);  // Where code starts, and in 32 bits, data.
  headers.identity.base = cursor.sized(headers.address_size);
  cursor.skip(24);  // Alignments and versions.
  headers.identity.size = cursor.u32();
  cursor.skip(20 + (4 * headers.address_size));  // Flags, the stack, the heap, and a count.
  headers.directories = cursor.bytes(cursor.remaining());
}

Expected<Headers> read_headers(Bytes bytes) {
  constexpr uint64_t place_of_offset = 0x3c;
  Cursor cursor(bytes, pe_order, Cursor(bytes, pe_order, place_of_offset).u32());
  if (as_text(cursor.bytes(4)) != std::string_view("PE\0\0", 4)) {
    return fail("starts as a Windows program does, but has no PE header");
  }
  Headers headers{.machine = elf_machine_of(cursor.u16())};
  const uint16_t section_count = cursor.u16();
  cursor.skip(4);  // The time stamp.
  headers.symbols_offset = cursor.u32();
  headers.symbol_count = cursor.u32();
  const uint16_t image_header_size = cursor.u16();
  headers.flags = cursor.u16();
  constexpr uint64_t end_of_base = 32;
  Cursor fixed = cursor;
  fixed.skip(end_of_base);
  headers.identity.fixed_headers =
      fixed.bytes(image_header_size - end_of_base + (section_count * section_header_size));
  read_image_header(cursor.take(image_header_size), headers);
  headers.identity.section_headers = cursor.bytes(section_count * section_header_size);
  if (cursor.failed()) {
    return fail("the file is truncated: its ", bytes.size(), " bytes end in the PE header");
  }
  return headers;
}

struct CodeView {
  Bytes id;
  std::string_view pdb_path;  // Empty if the record is only there for a build id.
};

// `at` gives the bytes at a distance from the base.
CodeView find_code_view(const Headers& headers, FunctionRef<Bytes(uint64_t)> at) {
  constexpr uint32_t code_view_type = 2;
  constexpr uint64_t id_size = 20;
  const Range place = headers.find(Directory::debug);
  for (Cursor entries = Cursor(at(place.begin), pe_order).take(place.size()); !entries.at_end();) {
    entries.skip(12);  // Flags, a time and a version.
    const uint32_t type = entries.u32();
    const uint32_t size = entries.u32();
    Cursor record = Cursor(at(entries.u32()), pe_order).take(size);
    entries.skip(4);  // Its place in the file.
    if (type == code_view_type && as_text(record.bytes(4)) == "RSDS") {
      return {.id = record.bytes(id_size), .pdb_path = record.c_string()};
    }
  }
  return {};
}

// The names follow the symbols, and start with their own size.
Expected<void> find_symbols(const Headers& headers, ObjectFile& file) {
  if (headers.symbols_offset == 0) {
    return {};
  }
  Cursor cursor(file.bytes, pe_order, headers.symbols_offset);
  file.loose.symbols = cursor.bytes(headers.symbol_count * symbol_size);
  file.loose.names = cursor.bytes(Cursor(cursor).u32());
  file.loose.is_stripped = headers.symbol_count == 0;
  if (cursor.failed()) {
    return fail("the file is truncated or corrupt: its symbols at ", Hex{headers.symbols_offset},
                " pass its end at ", Hex{file.bytes.size()});
  }
  return {};
}

// A name of more than 8 characters is `/` and its offset among the symbols' names.
std::string_view read_section_name(const ObjectFile& file, Cursor& cursor) {
  const std::string_view name = padded_name(cursor.bytes(8));
  uint64_t offset = 0;
  if (name.starts_with('/')) {
    std::from_chars(name.data() + 1, name.data() + name.size(), offset);
  }
  return offset != 0 ? Cursor(file.loose.names, pe_order, offset).c_string() : name;
}

Expected<void> read_section(const ObjectFile& file, Address base, Cursor& cursor,
                            Section& section) {
  section.name = read_section_name(file, cursor);
  section.size = cursor.u32();
  section.address = base + cursor.u32();
  // The file pads it, or leaves out the zeros at its end.
  const uint64_t stored_size = std::min<uint64_t>(cursor.u32(), section.size);
  const uint32_t offset = cursor.u32();
  cursor.skip(12);  // Relocations and line numbers, which only objects have.
  section.is_code = (cursor.u32() & may_run) != 0;
  section.is_loaded = !section.name.starts_with(".debug_") && !section.name.starts_with(".zdebug_");
  if (!section.is_loaded) {
    section.size = stored_size;
  }
  if (stored_size == 0) {
    return {};
  }
  const Expected<void> ok = find_contents(file, offset, stored_size, section);
  return ok ? read_gnu_compression_header(section) : ok;
}

Expected<void> read_sections(Arena& arena, const Identity& identity, ObjectFile& file) {
  // Symbols count sections from 1.
  const std::span<Section> sections =
      arena.make_array<Section>(1 + (identity.section_headers.size() / section_header_size));
  Cursor cursor(identity.section_headers, pe_order);
  for (uint32_t index = 1; index < sections.size(); ++index) {
    sections[index].index = index;
    if (Expected<void> ok = read_section(file, identity.base, cursor, sections[index]); !ok) {
      return ok;
    }
  }
  file.sections = sections;
  const Segment whole{.address = identity.base, .memory_size = identity.size};
  file.segments = arena.copy(std::span(&whole, 1));
  return {};
}

}  // namespace

Identity identify(Bytes bytes, bool is_loaded) {
  const Expected<Headers> headers = read_headers(bytes);
  if (!headers) {
    return {};
  }
  Identity identity = headers->identity;
  if (is_loaded) {
    const Bytes image = bytes.first(std::min<uint64_t>(bytes.size(), identity.size));
    identity.build_id = find_code_view(*headers, [&](uint64_t distance) {
                          return image.subspan(std::min<uint64_t>(distance, image.size()));
                        }).id;
  }
  return identity;
}

bool is_library(const ObjectFile& file) {
  constexpr uint16_t library_flag = 0x2000;
  const Expected<Headers> headers = read_headers(file.bytes);
  return headers && (headers->flags & library_flag) != 0;
}

Bytes bytes_at(const ObjectFile& file, Address address) {
  const Section* section = file.loaded_section_at(address);
  if (section == nullptr || address - section->address > section->stored.size()) {
    return {};
  }
  return section->stored.subspan(address - section->address);
}

Expected<void> read_tables(Arena& arena, ObjectFile& file) {
  const Expected<Headers> headers = read_headers(file.bytes);
  if (!headers) {
    return std::unexpected(headers.error());
  }
  const Address base = headers->identity.base;
  file.address_size = headers->address_size;
  file.machine = headers->machine;
  file.entry = base + headers->entry;
  Expected<void> ok = find_symbols(*headers, file);
  if (ok = ok ? read_sections(arena, headers->identity, file) : ok; !ok) {
    return ok;
  }
  const auto at = [&](uint64_t distance) { return bytes_at(file, base + distance); };
  const CodeView code_view = find_code_view(*headers, at);
  file.build_id = code_view.id;
  file.pdb_path = code_view.pdb_path;
  const Range exports = headers->find(Directory::exports);
  file.loose.exports = {.begin = base + exports.begin, .end = base + exports.end};
  file.loose.imports = base + headers->find(Directory::imports).begin;
  const Range functions = headers->find(Directory::functions);
  file.loose.function_starts = Cursor(at(functions.begin), pe_order).bytes(functions.size());
  return {};
}

}  // namespace limn::object::pe
