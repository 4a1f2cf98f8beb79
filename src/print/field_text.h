#pragma once

#include <string>

#include "limn/device/print.h"
#include "limn/element.hpp"

// One value as a field such as `{:8.3f}` asks for it. A field means what it does to `std::format`,
// but that x, o and b show a value's bits. C is not always checked while compiling, so of a field
// that does not suit its value only the width counts.
namespace limn::print {

using Field = limn_detail_field;

// `{}`, or `{:x}` if `is_hex`.
Field plain_field(bool is_hex);

void append_field(std::string& out, Field field, Element element);

// A string that is cut ends in `...`. Control characters are spelled out if `is_for_terminal`.
void append_field(std::string& out, Field field, std::string_view text, bool is_cut,
                  bool is_for_terminal);

}  // namespace limn::print
