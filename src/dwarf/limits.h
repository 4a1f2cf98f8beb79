#pragma once

#include <cstdint>

// What a damaged file may ask of the reader. docs/limits.md lists these for users.
namespace limn::dwarf {

// Entries within entries: scopes, blocks and inlined calls together.
constexpr uint32_t max_entry_depth = 4096;

// Steps from an entry to its origin, its specification or its type. A longer chain is a cycle.
constexpr uint32_t max_reference_chain = 64;

// Attributes of one entry.
constexpr uint32_t max_attributes = 256;

// Address ranges of one unit's functions, or of one function's inlined calls.
constexpr uint32_t max_ranges = 4'000'000;

// Bytes of a file's name with its folders.
constexpr uint32_t max_path_size = 4096;

// Values on an expression's stack, and operations that it may run; it can loop.
constexpr uint32_t max_expression_depth = 32;
constexpr uint32_t max_expression_steps = 1000;

// Rows that call-frame instructions put aside at once. Compilers need one, and each takes stack
// in a signal handler.
constexpr uint32_t max_remembered_rows = 4;

}  // namespace limn::dwarf
