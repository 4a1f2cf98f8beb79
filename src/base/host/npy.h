#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/core/bytes.h"
#include "limn/element.hpp"

// NumPy's `.npy` files: a header that is a Python literal, then the elements.
namespace limn {

constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyField;

// What NumPy calls a dtype.
struct NpyType {
  char kind = 'V';  // NumPy's letter: `f` for floats, `V` for records and raw bytes.
  uint64_t size = 0;
  ByteOrder order = ByteOrder::little;
  std::vector<NpyField> fields;  // A record's, without its padding.

  // NumPy has no bfloat16 and no 8-bit floats, so those become float32, which holds each exactly.
  static NpyType of(ElementType type);

  // Returns the type as Python would name it: `float32`, or `[('x', 'int8'), ('y', 'float32',
  // (2,))]`. Byte order and padding are left out.
  std::string describe() const;

  // Returns a type that is no record as a file has it, such as `<f4`.
  std::string code() const;
};

struct NpyField {
  std::string name;
  uint64_t offset = 0;
  std::vector<uint64_t> shape;
  NpyType type;
};

// `(2, 3)`, `(2,)` or `()`.
std::string python_tuple(std::span<const uint64_t> numbers);

// For little-endian elements in row-major order, without padding.
std::string npy_header(const NpyType& type, std::span<const uint64_t> shape);
void append_npy_element(std::string& out, Element element);

}  // namespace limn
