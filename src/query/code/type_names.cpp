#include "query/code/type_names.h"

#include <algorithm>
#include <array>

#include "base/host/text.h"

namespace limn::query {
namespace {

constexpr std::array<std::string_view, 4> format_numbers = {"hp", "sp", "dp", "xp"};

// A family of languages, and its names for those numbers.
struct NumberNames {
  std::string_view extensions;  // Each is between dots.
  std::array<std::string_view, format_numbers.size()> names;
};

constexpr std::array<NumberNames, 3> number_names = {{
    {".c.cc.cpp.cxx.c++.h.hpp.cu.hip.cl.", {"_Float16", "float", "double", "int16_t"}},
    {".f.for.f77.f90.f95.f03.f08.cuf.",
     {"real(kind=2)", "real(kind=4)", "real(kind=8)", "integer(kind=2)"}},
    {".rs.zig.py.", {"f16", "f32", "f64", "i16"}},
}};

}  // namespace

std::string_view type_name_of(const debuginfo::Kernel& kernel,
                              const debuginfo::Declaration& declaration) {
  if (!declaration.source_type.empty()) {
    return declaration.source_type;
  }
  const auto* number = std::ranges::find(format_numbers, declaration.type);
  const size_t dot = kernel.source_file.rfind('.');
  if (number == format_numbers.end() || dot == std::string_view::npos) {
    return declaration.type;
  }
  const std::string extension = lower_case(kernel.source_file.substr(dot)) + '.';
  for (const NumberNames& family : number_names) {
    if (family.extensions.contains(extension)) {
      return family.names[number - format_numbers.begin()];
    }
  }
  return declaration.type;
}

}  // namespace limn::query
