#pragma once

#include "object/object_file.h"
#include "object/symbols.h"

// Apple's format. A file is a header and a list of commands to the loader. A universal file holds
// one such file, a slice, for each architecture.
namespace limn::object::mach_o {

// Whether it is Mach-O, universal or not.
bool has_magic(Bytes bytes);

// Narrows `file.bytes` to the chosen slice, and reads its tables into `file`.
Expected<void> read_tables(Arena& arena, ObjectFile& file, const SliceChoice& choice);

// universal.cpp
bool is_universal(Bytes bytes);
bool is_same_arch(std::string_view first, std::string_view second);
Expected<Bytes> choose_slice(Bytes bytes, const SliceChoice& choice);

// What the commands alone tell, which are in a loaded image too.
struct Identity {
  std::string_view arch;
  Bytes uuid;
  Range text;  // The segment that starts with the header.
};

Identity identify(Bytes slice);

// mach_o_symbols.cpp
void for_each_symbol(const ObjectFile& file, SymbolVisitor visit);

}  // namespace limn::object::mach_o
