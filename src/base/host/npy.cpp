#include "base/host/npy.h"

#include <algorithm>

#include "base/host/element.h"

namespace limn {
namespace {

bool is_byte_float(ElementType type) {
  return is_float(type) && size_of(type) == 1;
}

ElementType stored_type(ElementType type) {
  return type == ElementType::bf16 || is_byte_float(type) ? ElementType::f32 : type;
}

// Such as `<f4`.
std::string code_of(const NpyType& type) {
  const bool has_order = type.size > 1 && type.kind != 'V';
  return std::string(has_order ? "<" : "|") + type.kind + std::to_string(type.size);
}

std::string name_of(const NpyType& type) {
  const std::string bits = std::to_string(type.size * 8);
  switch (type.kind) {
    case 'b':
      return "bool";
    case 'i':
      return "int" + bits;
    case 'u':
      return "uint" + bits;
    case 'f':
      return "float" + bits;
    case 'c':
      return "complex" + bits;
    default:
      return type.kind + std::to_string(type.size);
  }
}

std::string literal_of(const NpyType& type, std::string (*spell)(const NpyType&)) {
  if (type.fields.empty()) {
    return "'" + spell(type) + "'";
  }
  std::string text;
  for (const NpyField& field : type.fields) {
    text.append(text.empty() ? "[('" : ", ('").append(field.name).append("', ");
    text += literal_of(field.type, spell);
    text += field.shape.empty() ? ")" : ", " + python_tuple(field.shape) + ")";
  }
  return text + "]";
}

}  // namespace

// NumPy's letters are the first of our names.
NpyType NpyType::of(ElementType type) {
  type = stored_type(type);
  return {.kind = is_pointer(type) ? 'u' : name_of(type)[0], .size = size_of(type)};
}

std::string NpyType::describe() const {
  return fields.empty() ? name_of(*this) : literal_of(*this, name_of);
}

std::string NpyType::code() const {
  return code_of(*this);
}

std::string python_tuple(std::span<const uint64_t> numbers) {
  std::string text = "(";
  for (const uint64_t number : numbers) {
    text.append(text.size() == 1 ? "" : ", ").append(std::to_string(number));
  }
  return text + (numbers.size() == 1 ? ",)" : ")");
}

std::string npy_header(const NpyType& type, std::span<const uint64_t> shape) {
  constexpr size_t alignment = 64;
  std::string text = "{'descr': " + literal_of(type, code_of) +
                     ", 'fortran_order': False, 'shape': " + python_tuple(shape) + "}";
  // Version 3 has UTF-8 and a longer length. Older readers know only version 1.
  const bool is_plain =
      text.size() + alignment < UINT16_MAX &&
      std::ranges::all_of(as_bytes(text), [](uint8_t each) { return each < 0x80; });
  const ElementType length_type = is_plain ? ElementType::u16 : ElementType::u32;
  std::string header(npy_magic);
  header += is_plain ? '\1' : '\3';
  header += '\0';
  const size_t before = header.size() + size_of(length_type);
  text.resize(align_up(before + text.size() + 1, alignment) - before, ' ');
  text.back() = '\n';
  append_npy_element(header, {.type = length_type, .bits = text.size()});
  return header + text;
}

void append_npy_element(std::string& out, Element element) {
  if (is_byte_float(element.type)) {
    element = round_to(ElementType::f32, element.to_double());
  }
  uint64_t bits = element.type == ElementType::bf16 ? element.bits << 16 : element.bits;
  bits = element.type == ElementType::boolean && bits != 0 ? 1 : bits;
  for (size_t i = size_of(stored_type(element.type)); i > 0; --i, bits >>= 8) {
    out += static_cast<char>(bits);
  }
}

}  // namespace limn
