#pragma once

#include <string>

#include "object/object_file.h"

namespace limn::layout {

// Throws `Error` unless a tile runs the instructions that the file was compiled for. `source` is
// for the message.
void check_instruction_set(const object::ObjectFile& file, const std::string& source);

}  // namespace limn::layout
