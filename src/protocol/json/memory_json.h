#pragma once

#include "base/json/writer.h"
#include "query/memory/memory_reader.h"

// Symbols and their values, as docs/memory.md has them. These write members into an open object.
namespace limn::protocol {

void write_symbol_members(JsonWriter& json, const rundir::MapSymbol& symbol);

// Writes the member `bytes`, with null for each that is unknown.
void write_bytes(JsonWriter& json, const query::KnownBytes& known);

// `memory` has read the elements. `after_element` lets the caller pass a large answer on in pieces.
void write_values_members(JsonWriter& json, const rundir::SymbolArray& array,
                          const query::MemoryReader& memory, const query::KnownBytes& elements,
                          FunctionRef<void()> after_element);

}  // namespace limn::protocol
