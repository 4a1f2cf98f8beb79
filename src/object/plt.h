#pragma once

#include "object/symbol_table.h"

// The stubs through which an ELF file calls the functions of shared libraries. No symbol names
// them.
namespace limn::object {

inline bool is_plt(const Section& section) {
  return section.name == ".plt" || section.name.starts_with(".plt.");
}

// Returns them in address order, with names such as `puts@plt`. It knows those of x86, Arm and
// RISC-V.
std::span<const SymbolTable::Entry> list_plt_stubs(Arena& arena, const ObjectFile& file,
                                                   const SymbolTable& symbols);

}  // namespace limn::object
