#pragma once

#include "object/object_file.h"

// The object files of Windows's toolchains. Their relocations are not read, so `read_object`
// refuses them; this is for those who want only a section's bytes.
namespace limn::object::coff {

// A COFF file has no magic number, but starts with its processor's.
bool is_object(Bytes bytes);

// Returns a file that has only its sections. Names of more than 8 characters are not looked up. An
// import library's short member has no sections.
Expected<ObjectFile*> read_sections(Arena& arena, Bytes bytes, std::string_view path);

}  // namespace limn::object::coff
