#pragma once

#include "query/memory/addresses.h"
#include "query/memory/element_writes.h"

namespace limn::query {

struct PlaceWrite {
  TileId tile;
  std::string name;  // That of the number within the place, such as `c[1][2]`.
  Address address = 0;
  ElementWrite write;
};

struct WritesQuestion {
  NamedAddress place;
  std::vector<TileRect> tiles;  // All if empty.
  When when;                    // The moment at which the place's expression is worked out.
  std::optional<size_t> frame;  // See `evaluate_place`.
};

// Visits each write to the place, for as long as `visit` returns true: tile by tile, or in the
// order of time where the tiles share their memory. A local variable's are those of its own call. A
// place that has no type is 4 bytes. Returns warnings. Throws `Error`.
std::vector<std::string> for_each_write(Session& session, const WritesQuestion& question,
                                        FunctionRef<bool(const PlaceWrite&)> visit);

}  // namespace limn::query
