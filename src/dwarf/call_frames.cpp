#include "dwarf/call_frames.h"

#include "dwarf/form.h"

namespace limn::dwarf {
namespace {

// From the Linux Standard Base, "DWARF Exception Header Encoding". The low half of a byte is the
// number's format, and the next three bits say what it counts from.
namespace pointer {
constexpr uint8_t format_mask = 0x0f;
constexpr uint8_t address = 0x00;
constexpr uint8_t uleb = 0x01;
constexpr uint8_t u16 = 0x02;
constexpr uint8_t u32 = 0x03;
constexpr uint8_t u64 = 0x04;
constexpr uint8_t sleb = 0x09;
constexpr uint8_t s16 = 0x0a;
constexpr uint8_t s32 = 0x0b;
constexpr uint8_t s64 = 0x0c;
constexpr uint8_t base_mask = 0x70;
constexpr uint8_t from_here = 0x10;
constexpr uint8_t from_section = 0x30;
}  // namespace pointer

uint64_t read_number(uint8_t encoding, uint8_t address_size, Cursor& cursor) {
  switch (encoding & pointer::format_mask) {
    case pointer::address:
      return cursor.sized(address_size);
    case pointer::uleb:
      return cursor.uleb();
    case pointer::u16:
      return cursor.u16();
    case pointer::u32:
      return cursor.u32();
    case pointer::u64:
    case pointer::s64:
      return cursor.u64();
    case pointer::sleb:
      return cursor.sleb();
    case pointer::s16:
      return static_cast<int16_t>(cursor.u16());
    case pointer::s32:
      return static_cast<int32_t>(cursor.u32());
    default:
      cursor.fail();
      return 0;
  }
}

struct Record {
  Cursor body;
  std::optional<uint64_t> common_offset;  // Nothing if this is a common part itself.
};

Record read_record(const FrameSection& section, Cursor& cursor) {
  const InitialLength length = read_initial_length(cursor);
  Record record{.body = cursor.take(length.length)};
  const uint64_t here = record.body.offset();
  if (!section.is_debug_frame) {
    const uint32_t distance = record.body.u32();
    record.common_offset = distance == 0 ? std::nullopt : std::optional(here - distance);
    return record;
  }
  const uint64_t offset = record.body.sized(length.offset_size);
  const uint64_t common_mark = ~uint64_t{0} >> (64 - (8 * length.offset_size));
  record.common_offset = offset == common_mark ? std::nullopt : std::optional(offset);
  return record;
}

// Each letter may have data. An unknown one hides the data of those after it.
void read_augmentation(std::string_view letters, Cursor data, FrameDescription& description) {
  for (const char letter : letters) {
    if (letter == 'R') {
      description.pointer_encoding = data.u8();
    } else if (letter == 'L') {
      data.u8();
    } else if (letter == 'P') {
      read_number(data.u8(), description.section.address_size, data);
    } else if (letter == 'S') {
      description.is_signal_frame = true;
    } else if (letter != 'B' && letter != 'G') {  // AArch64's signing key and tagged stack.
      return;
    }
  }
}

// Returns the augmentation; nothing if the record is malformed.
std::optional<std::string_view> read_common_part(uint64_t offset, FrameDescription& description) {
  const FrameSection& section = description.section;
  Cursor start(section.bytes, section.order, offset);
  Record record = read_record(section, start);
  Cursor& body = record.body;
  const uint8_t version = body.u8();
  const std::string_view letters = body.c_string();
  const bool is_known_version = version == 1 || version == 3 || version == 4;
  if (record.common_offset || !is_known_version || (!letters.empty() && letters[0] != 'z')) {
    return std::nullopt;
  }
  if (version == 4 && (body.u8() != section.address_size || body.u8() != 0)) {
    return std::nullopt;
  }
  description.code_factor = body.uleb();
  description.data_factor = body.sleb();
  description.return_address_register = version == 1 ? body.u8() : body.uleb();
  if (!letters.empty()) {
    read_augmentation(letters.substr(1), body.take(body.uleb()), description);
  }
  description.common_instructions = body;
  return body.failed() ? std::nullopt : std::optional(letters);
}

}  // namespace

Address read_encoded_pointer(const FrameSection& section, uint8_t encoding, Cursor& cursor) {
  Address base = 0;
  const uint8_t base_code = encoding & pointer::base_mask;
  if (base_code == pointer::from_here) {
    base = section.address + cursor.offset();
  } else if (base_code == pointer::from_section) {
    base = section.address;
  } else if (base_code != 0) {
    cursor.fail();
  }
  const Address address = base + read_number(encoding, section.address_size, cursor);
  return section.address_size == 4 ? static_cast<uint32_t>(address) : address;
}

std::optional<FrameDescription> read_frame_description(const FrameSection& section,
                                                       uint64_t offset) {
  Cursor start(section.bytes, section.order, offset);
  Record record = read_record(section, start);
  FrameDescription description{.section = section};
  const std::optional<std::string_view> letters =
      record.common_offset ? read_common_part(*record.common_offset, description) : std::nullopt;
  if (!letters) {
    return std::nullopt;
  }
  Cursor& body = record.body;
  const uint8_t encoding = description.pointer_encoding;
  description.code.begin = read_encoded_pointer(section, encoding, body);
  description.code.end = description.code.begin + read_number(encoding, section.address_size, body);
  if (!letters->empty()) {
    body.skip(body.uleb());
  }
  description.instructions = body;
  return body.failed() ? std::nullopt : std::optional(description);
}

// Linkers leave discarded functions in `.debug_frame` at address 0, from where they reach over live
// code. So of all that cover the address, the one that starts last is taken.
std::optional<FrameDescription> scan_frame_descriptions(const FrameSection& section,
                                                        Address address) {
  std::optional<FrameDescription> best;
  for (Cursor cursor(section.bytes, section.order); !cursor.at_end();) {
    const std::optional<FrameDescription> each = read_frame_description(section, cursor.offset());
    if (each && each->code.contains(address) && (!best || each->code.begin > best->code.begin)) {
      best = each;
    }
    cursor.skip(read_initial_length(cursor).length);
  }
  return best;
}

std::optional<Address> search_frame_index(const FrameSection& index, Address address) {
  // Every linker writes the table in this encoding, and the C++ runtimes search no other.
  constexpr uint8_t table_encoding = pointer::from_section | pointer::s32;
  constexpr uint64_t entry_size = 8;
  Cursor header(index.bytes, index.order);
  const uint8_t version = header.u8();
  const uint8_t section_encoding = header.u8();
  const uint8_t count_encoding = header.u8();
  if (version != 1 || header.u8() != table_encoding) {
    return std::nullopt;
  }
  read_encoded_pointer(index, section_encoding, header);
  const uint64_t count = read_encoded_pointer(index, count_encoding, header);
  if (count > header.remaining() / entry_size) {
    return std::nullopt;
  }
  std::optional<Address> found;
  for (uint64_t low = 0, high = count; low < high;) {
    const uint64_t middle = low + ((high - low) / 2);
    Cursor entry = header;
    entry.skip(middle * entry_size);
    if (read_encoded_pointer(index, table_encoding, entry) <= address) {
      found = read_encoded_pointer(index, table_encoding, entry);
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return found;
}

}  // namespace limn::dwarf
