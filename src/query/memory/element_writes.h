#pragma once

#include "query/memory/memory_history.h"

namespace limn::query {

// Some memory whose writes are wanted.
struct Watched {
  Range range;
  const debuginfo::ValueType* type = nullptr;  // It starts at the range's start, and covers it.
};

// A write to one number. Stores that put a number together from pieces count as one, at the last.
struct ElementWrite {
  size_t watched = 0;   // The index of the memory that has it.
  uint64_t offset = 0;  // Where it is in that memory.
  ElementType type = ElementType::u8;
  bool is_raw = false;     // See `TypePart`.
  bool is_certain = true;  // A store may not have touched it.
  std::optional<uint64_t> before;
  std::optional<uint64_t> after;
  const trace::Site* site = nullptr;
  uint64_t step = 0;
  uint64_t time = 0;
};

// Visits the writes among the tile's `steps` in order, for as long as `visit` returns true.
// `watched` is in the order of its addresses. Returns whether a step may have written unseen.
// Throws `Error`.
bool for_each_element_write(Run& run, TileId tile, std::span<const Watched> watched, Range steps,
                            FunctionRef<bool(const ElementWrite&)> visit);

}  // namespace limn::query
