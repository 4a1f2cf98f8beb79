#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "limn/element.hpp"

namespace limn::launch {

// Nothing unless the text is a number that the type can hold. The IR's integers have no sign, so
// they take the numbers of both kinds.
std::optional<Element> parse_element(ElementType type, std::string_view text);

// `64`, `32x48` or `32,48`.
std::optional<std::vector<uint64_t>> parse_shape(std::string_view text);

}  // namespace limn::launch
