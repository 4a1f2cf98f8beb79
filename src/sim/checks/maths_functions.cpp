#include "sim/checks/maths_functions.h"

#include <algorithm>

namespace limn::sim {
namespace {

// These are libm's names for doubles, by their types. `x` stands for the float's letter.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> libm_names = {{
    {"xx",
     " acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 gamma j0 j1"
     " lgamma log log10 log1p log2 logb sin sinh sqrt tan tanh tgamma y0 y1 "},
    {"xxx", " atan2 fdim fmod hypot nextafter pow remainder remquo "},
    {"xxxx", " fma "},
    {"xxi", " ldexp scalbln scalbn "},
    {"xix", " jn yn "},
}};

std::string types_in_libm(std::string_view name) {
  using Width = std::pair<std::string_view, char>;
  for (const auto& [suffix, letter] : {Width("", 'd'), Width("f", 's'), Width("l", 't')}) {
    if (!name.ends_with(suffix)) {
      continue;
    }
    const std::string word = " " + std::string(name.substr(0, name.size() - suffix.size())) + " ";
    for (const auto& [pattern, names] : libm_names) {
      if (names.contains(word)) {
        std::string types(pattern);
        std::ranges::replace(types, 'x', letter);
        return types;
      }
    }
  }
  return "";
}

// These names have their types in them: `__divdf3` divides doubles, and `__truncdfsf2` makes a
// single of a double.
std::string types_in_arithmetic(std::string_view name) {
  constexpr std::string_view letters = "hbsdt";
  for (const char x : letters) {
    const std::string mode = {x, 'f'};
    for (const std::string operation : {"__add", "__sub", "__mul", "__div"}) {
      if (name == operation + mode + "3") {
        return {x, x, x};
      }
    }
    if (name == "__powi" + mode + "2") {
      return {x, x, 'i'};
    }
    for (const char from : letters) {
      if (name == std::string("__trunc") + from + 'f' + mode + "2") {
        return {x, from};
      }
    }
  }
  return "";
}

}  // namespace

// A kernel may have a `gamma` of its own.
MathsFunctions::MathsFunctions(const symbolize::Module& module, const Marks& marks) {
  for (const symbolize::Symbols::Entry& symbol : module.symbols().table().entries()) {
    if (!symbol.is_code || (marks.exist() && !marks.is_in_library(symbol.range.begin))) {
      continue;
    }
    std::string types = symbol.name.starts_with("__") ? types_in_arithmetic(symbol.name)
                                                      : types_in_libm(symbol.name);
    if (!types.empty()) {
      by_start_.try_emplace(symbol.range.begin, MathsFunction{symbol.name, std::move(types)});
    }
  }
}

}  // namespace limn::sim
