#pragma once

#include <span>

#include "base/json/writer.h"
#include "summary/program.h"

// Writes the parts of the JSON that refer to no function or variable.
namespace limn::summary {

// PASO has its numbers as strings.
void write_count(JsonWriter& json, std::string_view key, uint64_t number);

// Small records each get a line, in a file that is otherwise indented.
template <typename Write>
std::string one_line(Write write) {
  std::string text;
  JsonWriter json(text);
  write(json);
  return text;
}

// These write nothing if there are no bounds, or if no flag is set.
void write_bounds(JsonWriter& json, const std::vector<std::string>& bounds);
void write_flags(JsonWriter& json, std::initializer_list<std::pair<bool, std::string_view>> flags);

// Writes the members, and those of the member paths that have numbers.
void write_member_tables(JsonWriter& json, const Program& program, std::span<const Index> numbers);

}  // namespace limn::summary
