#include "rundir/npy_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/host/array_text.h"
#include "base/host/element.h"
#include "base/host/error.h"
#include "base/host/strides.h"

namespace limn::rundir {
namespace {

using debuginfo::ValueType;
using Kind = ValueType::Kind;

// One number, or some raw bytes, within an element.
struct Piece {
  size_t in_tile = 0;
  size_t in_file = 0;
  size_t size = 0;  // In the tile.
  bool is_swapped = false;
  bool is_bfloat = false;  // It is the high half of the file's float.
};

void list_pieces(const ValueType& type, const NpyType& npy, Piece start,
                 std::vector<Piece>& pieces) {
  if (type.kind != Kind::structure) {
    const size_t parts = type.kind == Kind::complex ? 2 : 1;
    start.size = type.size / parts;
    start.is_swapped = npy.kind != 'V' && npy.order == ByteOrder::big;
    start.is_bfloat = type.kind == Kind::number && type.element == ElementType::bf16;
    for (size_t part = 0; part < parts; ++part) {
      pieces.push_back(start);
      start.in_tile += start.size;
      start.in_file += start.size;
    }
    return;
  }
  for (size_t i = 0; i < type.members.size(); ++i) {
    const debuginfo::Member& member = type.members[i];
    const NpyField& field = npy.fields[i];
    for (size_t index = 0; index < element_count(field.shape); ++index) {
      list_pieces(member.type, field.type,
                  {.in_tile = start.in_tile + member.offset + (index * member.type.size),
                   .in_file = start.in_file + field.offset + (index * field.type.size)},
                  pieces);
    }
  }
}

std::vector<Piece> pieces_of(const ValueType& type, const NpyType& npy) {
  std::vector<Piece> pieces;
  list_pieces(type, npy, {}, pieces);
  return pieces;
}

void copy_from_file(const uint8_t* from, size_t size, bool is_swapped, uint8_t* to) {
  if (is_swapped) {
    std::reverse_copy(from, from + size, to);
  } else {
    std::copy_n(from, size, to);
  }
}

void narrow_to_bfloat(const uint8_t* from, bool is_swapped, uint8_t* to, const std::string& name) {
  std::array<uint8_t, sizeof(float)> bytes{};
  copy_from_file(from, bytes.size(), is_swapped, bytes.data());
  if (bytes[0] != 0 || bytes[1] != 0) {
    const Element value{.type = ElementType::f32, .bits = std::bit_cast<uint32_t>(bytes)};
    throw Error(name, fmt::format("{} is not a bfloat16; round the array to such values first",
                                  value.to_string()));
  }
  std::copy_n(&bytes[2], 2, to);
}

}  // namespace

NpyType npy_type_of(const ValueType& type) {
  if (type.kind == Kind::number || type.kind == Kind::enumeration) {
    return NpyType::of(type.element);
  }
  if (type.kind != Kind::structure) {
    return {.kind = type.kind == Kind::complex ? 'c' : 'V', .size = type.size};
  }
  NpyType record;
  for (const debuginfo::Member& member : type.members) {
    record.fields.push_back({.name = member.name,
                             .offset = record.size,
                             .shape = member.type.shape,
                             .type = npy_type_of(member.type)});
    record.size += element_count(member.type.shape) * record.fields.back().type.size;
  }
  return record;
}

bool is_laid_out_alike(const ValueType& type, const NpyType& npy) {
  uint64_t covered = 0;
  for (const Piece& piece : pieces_of(type, npy)) {
    if (piece.in_tile != piece.in_file || piece.is_swapped || piece.is_bfloat) {
      return false;
    }
    covered += piece.size;
  }
  return covered == type.size && npy.size == type.size;
}

void write_npy_elements(const ValueType& type, Bytes elements, Sink& out) {
  const NpyType npy = npy_type_of(type);
  if (is_laid_out_alike(type, npy)) {
    out.write(as_text(elements));
    return;
  }
  const std::vector<Piece> pieces = pieces_of(type, npy);
  std::string converted(elements.size() / type.size * npy.size, '\0');
  for (size_t index = 0; index < elements.size() / type.size; ++index) {
    for (const Piece& piece : pieces) {
      std::copy_n(&elements[(index * type.size) + piece.in_tile], piece.size,
                  &converted[(index * npy.size) + piece.in_file + (piece.is_bfloat ? 2 : 0)]);
    }
  }
  out.write(converted);
}

void write_npy(const ValueType& type, std::span<const uint64_t> shape, Bytes elements, Sink& out) {
  out.write(npy_header(npy_type_of(type), shape));
  write_npy_elements(type, elements, out);
}

std::vector<uint8_t> from_npy_elements(const ValueType& type, const NpyArray& array,
                                       const std::string& name) {
  const std::vector<Piece> pieces = pieces_of(type, array.type);
  const std::vector<uint64_t> strides = array.is_column_major
                                            ? column_major_strides(array.shape, array.type.size)
                                            : row_major_strides(array.shape, array.type.size);
  std::vector<uint8_t> out(element_count(array.shape) * type.size);
  uint8_t* element = out.data();
  for_each_offset(array.shape, strides, [&](uint64_t offset) {
    for (const Piece& piece : pieces) {
      const uint8_t* from = &array.elements[offset + piece.in_file];
      if (piece.is_bfloat) {
        narrow_to_bfloat(from, piece.is_swapped, element + piece.in_tile, name);
      } else {
        copy_from_file(from, piece.size, piece.is_swapped, element + piece.in_tile);
      }
    }
    element += type.size;
  });
  return out;
}

}  // namespace limn::rundir
