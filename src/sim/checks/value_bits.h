#pragma once

#include "rundir/memory_map.h"

namespace limn::sim {

// A union's bytes may belong to a member that is not in use.
enum class UnionBits : uint8_t { of_any_member, none };

// Returns the bits of the byte at `offset` that are part of a value of the type, and not padding.
uint8_t value_bits_at(const debuginfo::ValueType& type, uint64_t offset, UnionBits unions);

// Returns the variable that has the address, or null.
const rundir::MapSymbol* find_symbol_at(const rundir::KernelMap& map, Address address);

}  // namespace limn::sim
