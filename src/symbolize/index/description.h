#pragma once

#include "object/object_file.h"
#include "symbolize/index/checked_file.h"
#include "symbolize/index/encoder.h"

// An index answers without its binary, so it describes that file: its kind, its build id, and its
// sections and segments.
namespace limn::symbolize::index {

void write_description(const object::ObjectFile& file, std::string_view path, Encoder& out);

// Returns the binary's tables without any contents. Its `path` is where it was indexed.
Expected<object::ObjectFile*> read_description(Arena& arena, const CheckedFile& index);

}  // namespace limn::symbolize::index
