#pragma once

#include "base/json_writer.h"
#include "base/sink.h"
#include "print/decoder.h"

namespace limn::print {

// A number, a boolean, or a string where JSON has no number: "nan", "inf", "-inf", a pointer.
void write_element(JsonWriter& json, Element element);

// The members `file`, `line` and `prefix`.
void write_site(JsonWriter& json, const PrintRecord& record);

template <typename Numbers>
void write_numbers(JsonWriter& json, const Numbers& numbers) {
  json.begin_array();
  for (const auto number : numbers) {
    json.raw(std::to_string(number));
  }
  json.end_array();
}

// One line for each record, and one for each warning.
void write_json(Records records, std::span<const std::string> warnings, bool folds, Sink& out);

}  // namespace limn::print
