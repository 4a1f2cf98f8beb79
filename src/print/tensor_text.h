#pragma once

#include <string>

#include "limn/print_log.hpp"

namespace limn::print {

// `f32[2, 3]`
std::string describe_tensor(const PrintRecord& tensor);

// `[1, 2]`: where the element that is `index`th in row-major order is.
std::vector<uint64_t> coordinates_of(const PrintRecord& tensor, size_t index);

// Adds the elements in nested brackets with aligned columns, each line after `indent` spaces.
// Unless `is_full`, a large tensor shows only both ends of each long dimension.
void append_tensor(std::string& out, const PrintRecord& tensor, size_t indent, bool is_full);

template <typename Number>
std::string bracketed(const std::vector<Number>& numbers) {
  std::string text = "[";
  for (const Number number : numbers) {
    text.append(text.size() == 1 ? "" : ", ").append(std::to_string(number));
  }
  return text + "]";
}

}  // namespace limn::print
