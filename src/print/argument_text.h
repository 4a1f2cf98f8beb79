#pragma once

#include <string>
#include <vector>

#include "base/json/writer.h"
#include "limn/print_log.hpp"

// What `LIMN_PRINT` and `LIMN_PRINTF` were given, as text and as JSON.
namespace limn::print {

// Where the text of one of a record's numbers is.
struct ValueSpan {
  size_t value = 0;
  size_t start = 0;
  size_t size = 0;
};

// Adds a single value, or a format with its values filled in, with control characters spelled out
// or as they are. `spans`, if it is given, gets the places in `out` of the numbers.
void append_arguments(std::string& out, const PrintRecord& record, bool is_for_terminal,
                      std::vector<ValueSpan>* spans = nullptr);

// `f32`, `f32[4]` or `string`.
std::string describe_type(const PrintArgument& argument);

// A vector is an array, a null string is null, and one that is cut ends in `...`.
void write_argument(JsonWriter& json, const PrintRecord& record, const PrintArgument& argument);

// Returns the argument to which the value at `index` belongs; nothing if the record can have
// neither vectors nor strings.
std::optional<PrintArgument> argument_at(const PrintRecord& record, size_t index);

// These give the value at `index` of any record. A string is given as such, and not as its address.
std::string value_text(const PrintRecord& record, size_t index);
void write_value(JsonWriter& json, const PrintRecord& record, size_t index);

}  // namespace limn::print
