#pragma once

#include <span>

#include "object/object_file.h"

namespace limn::object {

// Whether `section` must be relocated before it is read. A linked program may keep its
// relocations (`--emit-relocs`), but they have been applied.
bool has_relocations(const ObjectFile& file, const Section& section);

// Applies the relocations of the debug sections `parts`, which `joined` holds end to end.
Expected<void> relocate(Arena& arena, const ObjectFile& file, std::span<const Section* const> parts,
                        std::span<uint8_t> joined);

}  // namespace limn::object
