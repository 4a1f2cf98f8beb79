#include "cli/option_values.h"

#include <charconv>
#include <cmath>

#include "base/text.h"
#include "cli/console.h"

namespace limn::cli {

double parse_amount(std::string_view option, std::string_view text, std::string_view example) {
  text = trimmed(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (!text.empty() &&
      (error != std::errc() || end != text.end() || !std::isfinite(number) || number < 0)) {
    throw UsageError(std::string(option) + ": '" + std::string(text) +
                     "' is not a number of 0 or more, such as " + std::string(example));
  }
  return number;
}

uint64_t parse_count(std::string_view option, std::string_view text) {
  constexpr double largest_exact = 0x1p53;
  const double number = parse_amount(option, text, "1000");
  if (number != std::floor(number) || number >= largest_exact) {
    throw UsageError(std::string(option) + ": '" + std::string(text) +
                     "' is not a whole number below 2^53");
  }
  return static_cast<uint64_t>(number);
}

std::optional<TileRect> parse_tiles(std::string_view text) {
  if (text.empty()) {
    return std::nullopt;
  }
  const auto rect = TileRect::parse(text);
  if (!rect) {
    throw UsageError("--tile: " + rect.error());
  }
  return *rect;
}

}  // namespace limn::cli
