#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/json/writer.h"
#include "limn/element.hpp"

namespace limn {

// `f32`, `u8`, `bool`, `pointer`.
std::string_view name_of(ElementType type);
size_t size_of(ElementType type);
bool is_float(ElementType type);
bool is_pointer(ElementType type);

bool is_finite(Element element);

// Exact for every type where `long double` has 64 bits of precision, as on x86-64, AArch64 and
// RISC-V.
long double exact_value(Element element);

// Two values are alike if they differ by at most `absolute + relative * |second|`, as in NumPy.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

// NaN is like NaN. Pointers differ from run to run, so any two are alike.
bool are_alike(Element first, Element second, Tolerance tolerance);

// Returns the nearest value of a float type of at least 16 bits, with ties to even.
Element round_to(ElementType type, double number);

// A float type rounds the number, and any other must hold it exactly. Returns nothing if it does
// not fit.
std::optional<Element> convert_element(Element element, ElementType type);

// A number, a boolean, or a string where JSON has no number: "nan", "inf", "-inf", a pointer.
void write_element(JsonWriter& json, Element element);

// The text of `Element::to_string`, without the heap.
class ElementText {
 public:
  ElementText(Element element, bool is_hex);

  std::string_view view() const { return {characters_.data(), size_}; }

  // These let it take the templates of escape.h.
  void operator+=(std::string_view text) {
    size_ += text.copy(characters_.data() + size_, text.size());
  }

 private:
  template <typename Number>
  void set_number(Number number);

  std::array<char, 32> characters_;
  size_t size_ = 0;
};

}  // namespace limn
