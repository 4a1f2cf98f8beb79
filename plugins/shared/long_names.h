#pragma once

#include <string>
#include <string_view>

#include "summary/records/record_fields.h"

// A type that has another twice among its parts, as `Pair<T, T>` and `void (*)(T, T)` do, has a
// name twice as long. So a few lines of source can make names of megabytes, and those are
// abbreviated. A checksum keeps them apart, and is the same in every unit.
namespace limn::summary {

// A template's arguments are spelled out if they have no more types and values in all than this.
constexpr int most_parts_of_name = 256;

// A function's type is spelled out if it has no more characters than this.
constexpr size_t longest_function_type = 4096;

// Returns what stands for the text that is left out, such as `...#5be0cd19137e2179`.
inline std::string abbreviation_of(std::string_view whole) {
  constexpr std::string_view digits = "0123456789abcdef";
  const uint64_t checksum = checksum_of(whole);
  std::string text = "...#";
  for (int shift = 60; shift >= 0; shift -= 4) {
    text += digits[checksum >> shift & 15];
  }
  return text;
}

// A mangled name refers back to the parts that it repeats, so it stays short.
inline std::string abbreviated_instance(std::string_view name, std::string_view mangled_type) {
  return std::string(name) + "<" + abbreviation_of(mangled_type) + ">";
}

inline std::string abbreviated_function_type(std::string_view whole) {
  return "(...)(" + abbreviation_of(whole) + ")";
}

}  // namespace limn::summary
