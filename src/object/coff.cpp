#include "object/coff.h"

#include <algorithm>
#include <array>

#include "base/core/cursor.h"
#include "object/stored_section.h"

namespace limn::object::coff {
namespace {

// x86, x86-64, Arm's Thumb-2, AArch64, and AArch64 that mixes with x86-64.
constexpr std::array<uint16_t, 5> object_machines = {0x14c, 0x8664, 0x1c4, 0xaa64, 0xa641};

// In the place of the machine, it starts the header for many sections, or an import's.
constexpr std::string_view other_header_mark{"\0\0\xff\xff", 4};
constexpr uint16_t many_sections_version = 2;
constexpr uint64_t object_section_header_size = 40;

// Returns the number of sections, and leaves the cursor at their headers.
uint32_t read_object_header(Bytes bytes, Cursor& cursor) {
  if (!as_text(bytes).starts_with(other_header_mark)) {
    cursor.skip(2);  // The machine.
    const uint16_t count = cursor.u16();
    cursor.skip(12);                // The time stamp, and the symbols.
    cursor.skip(cursor.u16() + 2);  // An image's header, and the flags before it.
    return count;
  }
  cursor.skip(other_header_mark.size());
  if (cursor.u16() != many_sections_version) {
    return 0;
  }
  cursor.skip(38);  // The machine, the time stamp, the header's id and unused fields.
  const uint32_t count = cursor.u32();
  cursor.skip(8);  // The symbols.
  return count;
}

}  // namespace

bool is_object(Bytes bytes) {
  const uint16_t machine = Cursor(bytes, ByteOrder::little).u16();
  return as_text(bytes).starts_with(other_header_mark) ||
         std::ranges::find(object_machines, machine) != object_machines.end();
}

Expected<ObjectFile*> read_sections(Arena& arena, Bytes bytes, std::string_view path) {
  Cursor cursor(bytes, ByteOrder::little);
  const uint32_t count = read_object_header(bytes, cursor);
  Cursor headers = cursor.take(count * object_section_header_size);
  if (cursor.failed()) {
    return fail("the file is truncated: its ", bytes.size(), " bytes end in the COFF headers");
  }
  auto* file = arena.make<ObjectFile>();
  const std::span<Section> sections = arena.make_array<Section>(count);
  if (arena.exhausted()) {
    return out_of_memory();
  }
  *file = {.path = arena.copy(path),
           .bytes = bytes,
           .format = Format::pe,
           .is_relocatable = true,
           .sections = sections};
  for (Section& section : sections) {
    section.name = padded_name(headers.bytes(8));
    headers.skip(8);  // Its size and address in an image.
    section.size = headers.u32();
    const uint32_t offset = headers.u32();
    headers.skip(16);  // Relocations, line numbers and flags.
    if (offset == 0) {
      continue;
    }
    if (const Expected<void> found = find_contents(*file, offset, section.size, section); !found) {
      return std::unexpected(found.error());
    }
  }
  return file;
}

}  // namespace limn::object::coff
