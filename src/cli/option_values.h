#pragma once

#include <optional>
#include <string_view>

#include "base/tiles.h"

// The values of options that several commands have. They throw `UsageError`.
namespace limn::cli {

// A finite number that is not negative; 0 for blank text. `example` is for the message.
double parse_amount(std::string_view option, std::string_view text, std::string_view example);

// The same, but whole. It may be written as `1e6`.
uint64_t parse_count(std::string_view option, std::string_view text);

// The value of `--tile`; nothing for empty text.
std::optional<TileRect> parse_tiles(std::string_view text);

}  // namespace limn::cli
