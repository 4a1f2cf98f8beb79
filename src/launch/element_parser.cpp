#include "launch/element_parser.h"

#include <charconv>
#include <cmath>

#include "base/host/element.h"
#include "base/host/text.h"

namespace limn::launch {
namespace {

template <typename Number, typename... Format>
std::optional<Number> parse_whole(std::string_view text, Format... format) {
  Number number{};
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number, format...);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

std::optional<uint64_t> parse_integer(std::string_view text, size_t width) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const bool is_hex = text.starts_with("0x");
  const auto size = parse_whole<uint64_t>(text.substr(is_hex ? 2 : 0), is_hex ? 16 : 10);
  const uint64_t all_ones = UINT64_MAX >> (64 - width);
  if (!size || *size > (is_negative ? (all_ones / 2) + 1 : all_ones)) {
    return std::nullopt;
  }
  return (is_negative ? -*size : *size) & all_ones;
}

}  // namespace

std::optional<Element> parse_element(ElementType type, std::string_view text) {
  std::string word = lower_case(trimmed(text));
  word.erase(0, word.starts_with('+') ? 1 : 0);
  if (is_float(type)) {
    const std::optional<double> number = parse_whole<double>(word);
    const Element element = round_to(type, number.value_or(0));
    const bool fits = number && is_finite(element) == std::isfinite(*number);
    return fits ? std::optional(element) : std::nullopt;
  }
  if (type == ElementType::boolean && (word == "true" || word == "false")) {
    return Element{type, word == "true" ? 1U : 0U};
  }
  const auto bits = parse_integer(word, type == ElementType::boolean ? 1 : 8 * size_of(type));
  return bits ? std::optional(Element{type, *bits}) : std::nullopt;
}

std::optional<std::vector<uint64_t>> parse_shape(std::string_view text) {
  std::vector<uint64_t> shape;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find_first_of("xX,", start), text.size());
    const auto length = parse_whole<uint64_t>(trimmed(text.substr(start, end - start)));
    if (!length) {
      return std::nullopt;
    }
    shape.push_back(*length);
    start = end + 1;
  }
  return shape;
}

}  // namespace limn::launch
