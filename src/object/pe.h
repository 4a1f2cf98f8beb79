#pragma once

#include "object/object_file.h"
#include "object/symbols.h"

// Windows's programs and libraries. MinGW's toolchains put DWARF and a COFF symbol table into them.
// Addresses count from the base that the file asks for, as its DWARF's do.
namespace limn::object::pe {

constexpr std::string_view magic = "MZ";

Expected<void> read_tables(Arena& arena, ObjectFile& file);

// What the headers alone tell, which are in a loaded image too.
struct Identity {
  Address base = 0;  // The loader writes over it.
  uint64_t size = 0;
  Bytes section_headers;
  Bytes fixed_headers;  // Those after the base. They have the checksum of the whole file.
  Bytes build_id;       // Only of a loaded image.
};

// Of an image, `bytes` need be readable only where the headers lead.
Identity identify(Bytes bytes, bool is_loaded);

// Whether it is a DLL.
bool is_library(const ObjectFile& file);

// The file's bytes from that address to the end of its section.
Bytes bytes_at(const ObjectFile& file, Address address);

// pe_symbols.cpp
void for_each_symbol(const ObjectFile& file, SymbolVisitor visit);
void for_each_export(const ObjectFile& file, SymbolVisitor visit);

// Visits what it asks other libraries for by name. The symbols have no section.
void for_each_import(const ObjectFile& file, SymbolVisitor visit);

}  // namespace limn::object::pe
