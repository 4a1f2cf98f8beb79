#include "protocol/json/picture_json.h"

#include <bit>

#include "base/host/array_text.h"
#include "base/host/element.h"
#include "protocol/json/base64.h"

namespace limn::protocol {
namespace {

void write_doubles(JsonWriter& json, std::span<const double> numbers) {
  json.begin_array();
  for (const double number : numbers) {
    write_element(json, {.type = ElementType::f64, .bits = std::bit_cast<uint64_t>(number)});
  }
  json.end_array();
}

}  // namespace

void write_picture_members(JsonWriter& json, const query::Picture& picture) {
  json.key("width").number(picture.width);
  json.key("height").number(picture.cells.size() / picture.width);
  json.key("cells").string(as_base64(picture.cells));
  if (!picture.legend.empty()) {
    write_strings(json.key("legend"), picture.legend);
  }
  if (picture.range) {
    write_doubles(json.key("range"), std::array{picture.range->first, picture.range->second});
  }
  if (picture.extremes) {
    write_numbers(json.key("extremes"),
                  std::array{picture.extremes->first, picture.extremes->second});
  }
  if (!picture.numbers.empty()) {
    write_doubles(json.key("numbers"), picture.numbers);
  }
}

}  // namespace limn::protocol
