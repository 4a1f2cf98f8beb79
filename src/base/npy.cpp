#include "base/npy.h"

#include "base/bytes.h"
#include "base/element.h"
#include "base/escape.h"

namespace limn {
namespace {

ElementType stored_type(ElementType type) {
  return type == ElementType::bf16 ? ElementType::f32 : type;
}

// Such as `<f4`. NumPy's letters are the first of our names.
std::string description_of(ElementType type) {
  const size_t size = size_of(type);
  return std::string(size == 1 ? "|" : "<") + (is_pointer(type) ? 'u' : name_of(type)[0]) +
         std::to_string(size);
}

}  // namespace

std::string npy_header(ElementType type, std::span<const uint64_t> shape) {
  constexpr std::string_view start("\x93NUMPY\x01\x00", 8);
  constexpr size_t length_size = 2;
  constexpr size_t alignment = 64;
  std::string text =
      "{'descr': '" + description_of(stored_type(type)) + "', 'fortran_order': False, 'shape': (";
  for (const uint64_t length : shape) {
    append_decimal(text, length);
    text += ", ";
  }
  text += ")}";
  const size_t before = start.size() + length_size;
  text.resize(align_up(before + text.size() + 1, alignment) - before, ' ');
  text.back() = '\n';
  std::string header(start);
  append_npy_element(header, {.type = ElementType::u16, .bits = text.size()});
  return header + text;
}

void append_npy_element(std::string& out, Element element) {
  uint64_t bits = element.type == ElementType::bf16 ? element.bits << 16 : element.bits;
  bits = element.type == ElementType::boolean && bits != 0 ? 1 : bits;
  for (size_t i = size_of(stored_type(element.type)); i > 0; --i, bits >>= 8) {
    out += static_cast<char>(bits);
  }
}

}  // namespace limn
