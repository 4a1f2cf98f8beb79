#include "cli/terminal/print_findings.h"

#include <fmt/format.h>

#include "base/host/element.h"
#include "base/host/text.h"
#include "print/argument_text.h"
#include "print/record_json.h"
#include "print/record_text.h"
#include "print/tensor_text.h"

namespace limn::cli {
namespace {

using Kind = PrintRecord::Kind;

// `core 3, lane 5: kernel.c:20: a: at [1, 2]`
std::string locate(const PrintRecord& record, std::optional<size_t> index,
                   const FindingStyle& style) {
  const Palette& palette = style.palette;
  std::string text = fmt::format("{}, lane {}: {}", style.names.describe(record.core()),
                                 record.lane(), print::label_of(record, palette));
  if (!print::has_prefix(record)) {
    append_printable(text, record.prefix());
  }
  text.resize(text.find_last_not_of(" :=") + 1);
  const std::vector<uint64_t> coordinates =
      index ? print::Place{&record, *index}.coordinates() : std::vector<uint64_t>();
  return coordinates.empty() ? text : text + bracketed(coordinates);
}

void write_place(JsonWriter& json, const PrintRecord& record, std::optional<size_t> index,
                 print::CoreNames names) {
  names.write_members(json, record.core());
  json.key("lane").number(record.lane());
  print::write_site(json, record);
  if (index) {
    write_numbers(json.key("index"), print::Place{&record, *index}.coordinates());
  }
}

// What one run has, where the two have no values to compare.
std::string summarize(const PrintRecord* record) {
  if (record == nullptr) {
    return "no such record";
  }
  if (record->kind() == Kind::tensor) {
    return print::describe_tensor(*record);
  }
  std::string text = record->kind() == Kind::failed_assert ? "a failed assert" : "";
  for (size_t index = 0; index < record->size(); ++index) {
    text.append(index == 0 ? "" : ", ").append(print::value_text(*record, index));
  }
  text += record->index() ? fmt::format(" at index {}", *record->index()) : "";
  return text.empty() ? "printed" : text;
}

}  // namespace

std::string describe_non_finite(const print::Place& place, const FindingStyle& style) {
  const Element value = (*place.record)[place.index];
  std::string text;
  if (!style.is_json) {
    text = locate(*place.record, place.index, style) + " is ";
    style.palette.append(text, Ink::error, value.to_string());
    return text + '\n';
  }
  JsonWriter json(text);
  write_place(json.begin_object().key("kind").string("non_finite"), *place.record, place.index,
              style.names);
  write_element(json.key("type").string(name_of(value.type)).key("value"), value);
  json.end_object();
  return text + '\n';
}

std::string describe_difference(const print::Difference& difference,
                                const std::array<std::string, 2>& names,
                                const FindingStyle& style) {
  const std::array records = {difference.first, difference.second};
  const PrintRecord& either = difference.first != nullptr ? *difference.first : *difference.second;
  std::string text;
  if (!style.is_json) {
    text = locate(either, difference.index, style) + " differs\n";
    for (size_t run = 0; run < records.size(); ++run) {
      text += "  " + printable(names[run]) + ": ";
      text += difference.index ? print::value_text(*records[run], *difference.index)
                               : summarize(records[run]);
      text += '\n';
    }
    return text;
  }
  JsonWriter json(text);
  write_place(json.begin_object().key("kind").string("difference"), either, difference.index,
              style.names);
  json.key(difference.index ? "values" : "records").begin_array();
  for (const PrintRecord* record : records) {
    if (difference.index) {
      print::write_value(json, *record, *difference.index);
    } else {
      json.string_or_null(record != nullptr ? summarize(record) : "");
    }
  }
  json.end_array().end_object();
  return text + '\n';
}

}  // namespace limn::cli
