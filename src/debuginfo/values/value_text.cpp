#include "debuginfo/values/value_text.h"

#include <algorithm>
#include <array>

#include "base/core/cursor.h"
#include "base/host/array_text.h"
#include "base/host/element.h"

namespace limn::debuginfo {
namespace {

using TypeKind = ValueType::Kind;
using BitField = std::array<uint8_t, sizeof(uint64_t)>;

constexpr size_t most_items_shown = 8;

// Bytes from the start of a value on, of which some may be unknown.
struct PartlyKnown {
  Bytes bytes;
  Bytes is_known;  // 1 or 0 for each byte; or empty, if all are known.

  PartlyKnown from(size_t offset) const {
    return {bytes.subspan(offset), is_known.empty() ? is_known : is_known.subspan(offset)};
  }

  bool knows(size_t size) const {
    return is_known.empty() || std::ranges::count(is_known.first(size), 0) == 0;
  }
};

Element number_at(const ValueType& type, Bytes bytes, size_t index = 0) {
  const size_t size = size_of(type.element);
  return {.type = type.element, .bits = Cursor(bytes, ByteOrder::little, index * size).sized(size)};
}

// Empty if the value has none.
std::string_view enumerator_at(const ValueType& type, Bytes bytes) {
  const uint64_t bits = number_at(type, bytes).bits;
  for (const auto& [name, value] : type.enumerators) {
    if (value == bits) {
      return name;
    }
  }
  return "";
}

std::string hex_digits(Bytes bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const uint8_t byte : bytes) {
    text += digits[byte >> 4];
    text += digits[byte & 15];
  }
  return text;
}

// A bit-field is widened to its type, in `storage`.
PartlyKnown bytes_of_member(const Member& member, PartlyKnown structure, BitField& storage) {
  static constexpr BitField none_known{};
  const PartlyKnown own = structure.from(member.offset);
  if (member.bit_count == 0) {
    return own;
  }
  if (!own.from(member.first_bit / 8).knows(((member.first_bit % 8) + member.bit_count + 7) / 8)) {
    return {none_known, none_known};
  }
  const bool is_signed = name_of(member.type.element).starts_with('i');
  storage = {};
  for (uint32_t bit = 0; bit < (is_signed ? 8 * storage.size() : member.bit_count); ++bit) {
    const uint32_t from = member.first_bit + std::min(bit, member.bit_count - 1);
    storage[bit / 8] |= (own.bytes[from / 8] >> (from % 8) & 1) << (bit % 8);
  }
  return {.bytes = storage};
}

void append_element(std::string& out, const ValueType& type, PartlyKnown value, bool is_full);
void write_one(JsonWriter& json, const ValueType& type, PartlyKnown value);

void append_items(std::string& out, const ValueType& type, std::span<const uint64_t> shape,
                  PartlyKnown value, bool is_full) {
  if (shape.empty()) {
    append_element(out, type, value, is_full);
    return;
  }
  const uint64_t stride = element_count(shape.subspan(1)) * type.size;
  const uint64_t shown = is_full ? shape[0] : std::min<uint64_t>(shape[0], most_items_shown);
  out += '[';
  for (uint64_t index = 0; index < shown; ++index) {
    out += index == 0 ? "" : ", ";
    append_items(out, type, shape.subspan(1), value.from(index * stride), is_full);
  }
  out += shown < shape[0] ? ", ...]" : "]";
}

void append_members(std::string& out, const ValueType& type, PartlyKnown value, bool is_full) {
  out += '{';
  for (const Member& member : type.members) {
    BitField storage;
    out += &member == type.members.data() ? "" : ", ";
    append_printable(out, member.name);
    out += " = ";
    append_items(out, member.type, member.type.shape, bytes_of_member(member, value, storage),
                 is_full);
  }
  out += '}';
}

void append_element(std::string& out, const ValueType& type, PartlyKnown value, bool is_full) {
  const Bytes bytes = value.bytes;
  if (type.kind == TypeKind::structure || type.kind == TypeKind::overlay) {
    append_members(out, type, value, is_full);
  } else if (!value.knows(type.size)) {
    out += '?';
  } else if (type.kind == TypeKind::bytes) {
    out.append("<").append(hex_digits(bytes.first(type.size))).append(">");
  } else if (type.kind == TypeKind::complex) {
    const std::string imaginary = number_at(type, bytes, 1).to_string();
    out += number_at(type, bytes).to_string();
    out.append(imaginary.starts_with('-') ? "" : "+").append(imaginary).append("i");
  } else if (const std::string_view name = enumerator_at(type, bytes); !name.empty()) {
    append_printable(out, name);
  } else {
    out += ElementText(number_at(type, bytes), /*is_hex=*/false).view();
  }
}

void write_items(JsonWriter& json, const ValueType& type, PartlyKnown value) {
  write_array(json, type.shape,
              [&](size_t index) { write_one(json, type, value.from(index * type.size)); });
}

void write_members(JsonWriter& json, const ValueType& type, PartlyKnown value) {
  json.begin_object();
  for (const Member& member : type.members) {
    BitField storage;
    write_items(json.key(member.name), member.type, bytes_of_member(member, value, storage));
  }
  json.end_object();
}

void write_one(JsonWriter& json, const ValueType& type, PartlyKnown value) {
  const Bytes bytes = value.bytes;
  if (type.kind == TypeKind::structure || type.kind == TypeKind::overlay) {
    write_members(json, type, value);
  } else if (!value.knows(type.size)) {
    json.null();
  } else if (type.kind == TypeKind::bytes) {
    json.string(hex_digits(bytes.first(type.size)));
  } else if (type.kind == TypeKind::complex) {
    write_element(json.begin_array(), number_at(type, bytes));
    write_element(json, number_at(type, bytes, 1));
    json.end_array();
  } else if (const std::string_view name = enumerator_at(type, bytes); !name.empty()) {
    json.string(name);
  } else {
    write_element(json, number_at(type, bytes));
  }
}

}  // namespace

void append_value(std::string& out, const ValueType& type, Bytes bytes, bool is_full) {
  append_element(out, type, {.bytes = bytes}, is_full);
}

void write_value(JsonWriter& json, const ValueType& type, Bytes bytes) {
  write_one(json, type, {.bytes = bytes});
}

void append_whole_value(std::string& out, const ValueType& type, Bytes bytes, Bytes is_known) {
  append_items(out, type, type.shape, {bytes, is_known}, /*is_full=*/false);
}

void write_whole_value(JsonWriter& json, const ValueType& type, Bytes bytes, Bytes is_known) {
  write_items(json, type, {bytes, is_known});
}

void append_member(std::string& out, const Member& member, Bytes bytes, Bytes is_known) {
  BitField storage;
  append_items(out, member.type, member.type.shape,
               bytes_of_member(member, {bytes, is_known}, storage), /*is_full=*/false);
}

}  // namespace limn::debuginfo
