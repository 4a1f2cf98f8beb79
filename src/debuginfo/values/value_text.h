#pragma once

#include "base/json/writer.h"
#include "debuginfo/values/value_type.h"

// One element of a type, whatever its shape. `bytes` start at the element, and hold all of it.
namespace limn::debuginfo {

// `1.5`, `RED`, `{x = 1, y = [2, 3]}`. Unless `is_full`, a long array in a structure is cut.
void append_value(std::string& out, const ValueType& type, Bytes bytes, bool is_full);

// A structure is an object, a complex number a pair, and unknown bytes a string of hex digits.
void write_value(JsonWriter& json, const ValueType& type, Bytes bytes);

// These two give all elements of the type's shape; text cuts long arrays. `is_known` has 1 or 0 for
// each byte, or is empty if all are known. An unknown element is `?`, or null.
void append_whole_value(std::string& out, const ValueType& type, Bytes bytes, Bytes is_known);
void write_whole_value(JsonWriter& json, const ValueType& type, Bytes bytes, Bytes is_known);

// Gives one member as `append_whole_value` would. The bytes are those of its structure.
void append_member(std::string& out, const Member& member, Bytes bytes, Bytes is_known);

}  // namespace limn::debuginfo
