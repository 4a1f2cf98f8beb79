#include "dwarf/unit_header.h"

namespace limn::dwarf {
namespace {

constexpr uint64_t largest_header = 40;
constexpr uint16_t first_version = 2;
constexpr uint16_t last_version = 5;

void read_fields(Cursor& cursor, UnitHeader& header) {
  const uint8_t offset_size = header.encoding.offset_size;
  if (header.encoding.version >= 5) {
    header.type = static_cast<UnitType>(cursor.u8());
    header.encoding.address_size = cursor.u8();
    header.abbreviations = cursor.sized(offset_size);
  } else {
    header.type = header.section == SectionId::types ? UnitType::type : UnitType::compile;
    header.abbreviations = cursor.sized(offset_size);
    header.encoding.address_size = cursor.u8();
  }
  if (header.type != UnitType::compile && header.type != UnitType::partial) {
    header.id = cursor.u64();
  }
  if (header.is_type_unit()) {
    header.type_entry = header.offset + cursor.sized(offset_size);
  }
  header.first_entry = cursor.offset();
}

// A quick test that rules out nearly every offset, without making a message for each.
bool has_version_at(Cursor cursor) {
  read_initial_length(cursor);
  const uint16_t version = cursor.u16();
  return version >= first_version && version <= last_version;
}

}  // namespace

Expected<UnitHeader> read_unit_header(const Sections& sections, SectionId id, ByteOrder order,
                                      uint64_t offset) {
  const Section& section = sections[id];
  Cursor cursor(section.through(offset + largest_header), order, offset);
  const InitialLength length = read_initial_length(cursor);
  if (!fits(cursor.offset(), length.length, section.size())) {
    return fail("a unit of ", length.length, " bytes passes the section's end at ",
                Hex{section.size()});
  }
  UnitHeader header{.section = id, .offset = offset, .end = cursor.offset() + length.length};
  header.encoding = {.version = cursor.u16(), .offset_size = length.offset_size};
  if (header.encoding.version < first_version || header.encoding.version > last_version) {
    return fail("unit version ", header.encoding.version, "; 2 to 5 are supported");
  }
  read_fields(cursor, header);
  if (cursor.failed() || header.first_entry > header.end) {
    return fail("a unit of ", length.length, " bytes is too short for its header");
  }
  if (header.type < UnitType::compile || header.type > UnitType::split_type) {
    return fail("unknown unit type ", static_cast<unsigned>(header.type));
  }
  const uint8_t address_size = header.encoding.address_size;
  if (address_size != 2 && address_size != 4 && address_size != 8) {
    return fail("address size ", address_size, "; 2, 4 and 8 are supported");
  }
  if (header.abbreviations >= sections[SectionId::abbrev].size()) {
    return fail("the unit's abbreviations at ", Hex{header.abbreviations}, " lie outside ",
                sections[SectionId::abbrev].name());
  }
  return header;
}

uint64_t find_unit_header(const Sections& sections, SectionId id, ByteOrder order,
                          uint64_t offset) {
  const Bytes bytes = sections[id].all();
  for (; offset < bytes.size(); ++offset) {
    if (!has_version_at(Cursor(bytes, order, offset))) {
      continue;
    }
    const Expected<UnitHeader> header = read_unit_header(sections, id, order, offset);
    if (header && (header->end == bytes.size() ||
                   read_unit_header(sections, id, order, header->end).has_value())) {
      return offset;
    }
  }
  return sections[id].size();
}

}  // namespace limn::dwarf
