#include "layout/parse_toml.h"

// toml++ 3.3 asserts, or with NDEBUG assumes, some things that bad input makes false. It then goes
// on to report that input, if it is let.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/input_error.h"
#include "base/text.h"
#include "limn/element.hpp"

namespace limn::layout {
namespace {

using Kind = TomlValue::Kind;

// Nothing in a layout is deeper, so nothing below is looked at.
constexpr size_t max_depth = 5;

std::string spell(double number) {
  if (std::isnan(number)) {
    return "__builtin_nan(\"\")";
  }
  if (std::isinf(number)) {
    return number < 0 ? "-__builtin_inf()" : "__builtin_inf()";
  }
  const std::string text =
      Element{.type = ElementType::f64, .bits = std::bit_cast<uint64_t>(number)}.to_string();
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

TomlValue convert(const toml::node& node, size_t depth);

void convert_children(const toml::node& node, size_t depth, TomlValue& value) {
  if (const toml::array* array = node.as_array()) {
    for (const toml::node& child : *array) {
      value.children.push_back(convert(child, depth + 1));
    }
    return;
  }
  for (const auto& [key, child] : *node.as_table()) {
    value.children.push_back(convert(child, depth + 1));
    value.children.back().key = key.str();
  }
  std::ranges::sort(value.children, {},
                    [](const TomlValue& each) { return std::tie(each.line, each.key); });
}

TomlValue convert(const toml::node& node, size_t depth) {
  TomlValue value{.kind = Kind::time, .line = std::max<uint32_t>(node.source().begin.line, 1)};
  if (node.is_table() || node.is_array()) {
    value.kind = node.is_table() ? Kind::table : Kind::array;
    if (depth < max_depth) {
      convert_children(node, depth, value);
    }
  } else if (const auto* text = node.as_string()) {
    value.kind = Kind::string;
    value.text = text->get();
  } else if (const auto* integer = node.as_integer()) {
    value.kind = Kind::integer;
    value.integer = integer->get();
    value.text = std::to_string(value.integer);
  } else if (const auto* real = node.as_floating_point()) {
    value.kind = Kind::real;
    value.text = spell(real->get());
  } else if (const auto* boolean = node.as_boolean()) {
    value.kind = Kind::boolean;
    value.text = boolean->get() ? "1" : "0";
  }
  return value;
}

// toml++ refuses a lone CR as the end of a line, and does not limit how deep dotted keys go.
std::string checked_lines(std::string_view text, const std::string& path) {
  std::string lines;
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    const auto refuse = [&](std::string_view problem) {
      throw InputError((path + ":" + std::to_string(number) + ": ").append(problem));
    };
    if (std::cmp_greater(std::ranges::count(line, '.'), max_dots_in_line)) {
      refuse("a line has at most 1000 dots");
    }
    if (line.contains('\0')) {
      refuse("this is not text, and a layout is a TOML file");
    }
    lines.append(line).append("\n");
  }
  return lines;
}

}  // namespace

const TomlValue* TomlValue::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &TomlValue::key);
  return found != children.end() ? &*found : nullptr;
}

TomlValue parse_toml(std::string_view contents, const std::string& path) {
  if (contents.size() > max_layout_size) {
    throw InputError(path + ": it is longer than the limit of 16 MiB for a layout");
  }
  std::string storage;
  const std::string lines = checked_lines(decode_text_file(contents, storage), path);
  try {
    return convert(toml::parse(lines), 0);
  } catch (const toml::parse_error& error) {
    throw InputError(path + ":" + std::to_string(error.source().begin.line) +
                     ": this is not TOML: " + std::string(error.description()));
  }
}

}  // namespace limn::layout
