#pragma once

#include "base/core/arena_list.h"
#include "object/environment.h"
#include "object/object_file.h"

// ELF files within an ELF file.
namespace limn::object {

// MiniDebugInfo: the symbols that stripping removed, compressed with xz in `.gnu_debugdata`.
// Null if the file has none, or, with a warning, if they are damaged.
const ObjectFile* open_mini_debug_info(const Environment& environment, const ObjectFile& file);

// A GPU's machine code, as nvcc packs it into a program's fat binaries.
struct PackedCubin {
  Bytes stored;
  uint64_t size = 0;
  Compression compression = Compression::none;
  uint32_t generation = 0;   // 90 for sm_90.
  std::string_view variant;  // `a` for sm_90a.
};

bool has_fat_binaries(const ObjectFile& file);

// Adds the file's cubins, leaving out PTX. Damage ends a section's list with a warning.
void list_cubins(const Environment& environment, const ObjectFile& file,
                 ArenaList<PackedCubin>& cubins);

// `name` stands for its path in messages.
Expected<ObjectFile*> open_cubin(const Environment& environment, const PackedCubin& cubin,
                                 std::string_view name);

// The generation that a cubin was compiled for: 90 for sm_90.
uint32_t cubin_generation(const ObjectFile& cubin);

}  // namespace limn::object
