#pragma once

#include "base/host/element.h"
#include "query/memory/memory_reader.h"

namespace limn::query {

struct ReferenceQuestion {
  std::string symbol;
  std::string path;  // A `.npy` file.
  std::optional<TileRect> tiles;
  std::string order;  // As for `SymbolArray::reorder`, or empty.
  When when;
  Tolerance tolerance;
  uint64_t most_listed = 10;
};

struct WrongElement {
  TileId tile;
  std::string name;  // As the source has it, such as `c[1][2]`.
  Element value;
  Element expected;
};

struct ReferenceCheck {
  std::string symbol;
  uint64_t compared = 0;
  uint64_t unknown = 0;  // The trace does not have these, so they were not compared.
  uint64_t wrong = 0;
  uint64_t tiles = 0;
  std::vector<TileRect> wrong_tiles;
  uint64_t wrong_tile_count = 0;
  double largest_error = 0;  // It is among the finite numbers, also those within the tolerance.
  std::vector<WrongElement> first_wrong;  // Tile by tile, in the order of their addresses.
  std::vector<std::string> warnings;
};

// The reference has the shape that `SymbolArray` gives, or has each tile's block in its place in
// one matrix. Its numbers are first rounded to the variable's type. Throws `Error`.
ReferenceCheck check_against_reference(Session& session, const ReferenceQuestion& question);

}  // namespace limn::query
