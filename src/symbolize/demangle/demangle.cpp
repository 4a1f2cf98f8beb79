#include "symbolize/demangle/demangle.h"

#include "base/core/utf8.h"

namespace limn::symbolize {

bool looks_mangled(std::string_view name) {
  return name.starts_with("_Z") || name.starts_with("_R");
}

bool demangle(std::string_view symbol, Demangler cxx, ScratchText& text) {
  // A symbol's version, as in `@GLIBCXX_3.4`, is no part of the mangling.
  const std::string_view mangled = symbol.substr(0, symbol.find('@'));
  if (!looks_mangled(mangled) || mangled.size() > max_mangled_size) {
    return false;
  }
  const bool is_v0 = mangled.starts_with("_R");
  for (const Demangler demangler :
       {is_v0 ? demangle_rust_v0 : demangle_rust_legacy, is_v0 ? Demangler() : cxx}) {
    text.clear();
    if (demangler != nullptr && demangler(mangled, text)) {
      text.add(symbol.ends_with("@plt") ? "@plt" : "");
      return true;
    }
  }
  text.clear();
  return false;
}

bool add_code_point(uint32_t code, ScratchText& text) {
  if (!is_unicode_scalar(code)) {
    return false;
  }
  text.add(Utf8(code).view());
  return true;
}

}  // namespace limn::symbolize
