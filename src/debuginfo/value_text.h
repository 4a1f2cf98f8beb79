#pragma once

#include "base/json_writer.h"
#include "debuginfo/value_type.h"

// One element of a type, whatever its shape. `bytes` start at the element, and hold all of it.
namespace limn::debuginfo {

// `1.5`, `RED`, `{x = 1, y = [2, 3]}`. Unless `is_full`, a long array in a structure is cut.
void append_value(std::string& out, const ValueType& type, Bytes bytes, bool is_full);

// All elements of the type's shape, with long arrays cut.
void append_whole_value(std::string& out, const ValueType& type, Bytes bytes);

// A structure is an object, a complex number a pair, and unknown bytes a string of hex digits.
void write_value(JsonWriter& json, const ValueType& type, Bytes bytes);

}  // namespace limn::debuginfo
