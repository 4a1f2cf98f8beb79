#pragma once

#include <string>

#include "object/object_file.h"

namespace limn::layout {

// Opens a compiled file. Throws `Error` unless a tile runs the instructions that it was compiled
// for. `source` is for the message.
const object::ObjectFile& open_tile_code(Arena& arena, const std::string& path,
                                         const std::string& source);

}  // namespace limn::layout
