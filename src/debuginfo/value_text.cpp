#include "debuginfo/value_text.h"

#include <algorithm>
#include <array>

#include "base/array_text.h"
#include "base/cursor.h"
#include "base/element.h"

namespace limn::debuginfo {
namespace {

using TypeKind = ValueType::Kind;
using BitField = std::array<uint8_t, sizeof(uint64_t)>;

constexpr size_t most_items_shown = 8;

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
Bytes bytes_of_member(const Member& member, Bytes structure, BitField& storage) {
  const Bytes bytes = structure.subspan(member.offset);
  if (member.bit_count == 0) {
    return bytes;
  }
  const bool is_signed = name_of(member.type.element).starts_with('i');
  storage = {};
  for (uint32_t bit = 0; bit < (is_signed ? 8 * storage.size() : member.bit_count); ++bit) {
    const uint32_t from = member.first_bit + std::min(bit, member.bit_count - 1);
    storage[bit / 8] |= (bytes[from / 8] >> (from % 8) & 1) << (bit % 8);
  }
  return storage;
}

void append_items(std::string& out, const ValueType& type, std::span<const uint64_t> shape,
                  Bytes bytes, bool is_full) {
  if (shape.empty()) {
    append_value(out, type, bytes, is_full);
    return;
  }
  const uint64_t stride = element_count(shape.subspan(1)) * type.size;
  const uint64_t shown = is_full ? shape[0] : std::min<uint64_t>(shape[0], most_items_shown);
  out += '[';
  for (uint64_t index = 0; index < shown; ++index) {
    out += index == 0 ? "" : ", ";
    append_items(out, type, shape.subspan(1), bytes.subspan(index * stride), is_full);
  }
  out += shown < shape[0] ? ", ...]" : "]";
}

void append_members(std::string& out, const ValueType& type, Bytes bytes, bool is_full) {
  out += '{';
  for (const Member& member : type.members) {
    BitField storage;
    out += &member == type.members.data() ? "" : ", ";
    append_printable(out, member.name);
    out += " = ";
    append_items(out, member.type, member.type.shape, bytes_of_member(member, bytes, storage),
                 is_full);
  }
  out += '}';
}

void write_members(JsonWriter& json, const ValueType& type, Bytes bytes) {
  json.begin_object();
  for (const Member& member : type.members) {
    BitField storage;
    const Bytes own = bytes_of_member(member, bytes, storage);
    write_array(json.key(member.name), member.type.shape, [&](size_t index) {
      write_value(json, member.type, own.subspan(index * member.type.size));
    });
  }
  json.end_object();
}

}  // namespace

void append_value(std::string& out, const ValueType& type, Bytes bytes, bool is_full) {
  if (type.kind == TypeKind::bytes) {
    out.append("<").append(hex_digits(bytes.first(type.size))).append(">");
  } else if (type.kind == TypeKind::structure || type.kind == TypeKind::overlay) {
    append_members(out, type, bytes, is_full);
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

void append_whole_value(std::string& out, const ValueType& type, Bytes bytes) {
  append_items(out, type, type.shape, bytes, /*is_full=*/false);
}

void write_value(JsonWriter& json, const ValueType& type, Bytes bytes) {
  if (type.kind == TypeKind::bytes) {
    json.string(hex_digits(bytes.first(type.size)));
  } else if (type.kind == TypeKind::structure || type.kind == TypeKind::overlay) {
    write_members(json, type, bytes);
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

}  // namespace limn::debuginfo
