#pragma once

#include "base/core/function_ref.h"
#include "query/memory/memory_reader.h"
#include "query/values/origin.h"

namespace limn::query {

// A symbol's elements in rows and columns, at one moment. Its last dimension gives the columns, and
// a vector is wrapped. Over the grid, each tile's matrix is in that tile's place.
// It is for one thread, and its calls throw `Error`.
class SymbolMatrix {
 public:
  struct Choice {
    std::string symbol;
    TileId tile;              // The matrix has the type that the symbol has here.
    bool is_of_grid = false;  // Otherwise it has only that tile.
    When when;
  };

  // An element's bytes are empty if they are not known.
  using Visit = FunctionRef<void(uint64_t row, uint64_t column, Bytes element)>;

  // With `model`, the matrix has that symbol's type instead.
  SymbolMatrix(Session& session, const Choice& choice, const rundir::MapSymbol* model = nullptr);

  // Returns one symbol for each other type that the name has in the grid.
  const std::vector<const rundir::MapSymbol*>& others() const { return others_; }

  const debuginfo::ValueType& type() const { return symbol_->type; }
  uint64_t tile_rows() const { return tile_rows_; }
  uint64_t tile_columns() const { return tile_columns_; }
  uint64_t rows() const { return tile_rows_ * tiles_.height; }
  uint64_t columns() const { return tile_columns_ * tiles_.width; }

  // Visits the elements that are there.
  void for_each(Range rows, Range columns, Visit visit);

  // Returns the elements as people read them: empty where there is none, and `?` if unknown.
  std::vector<std::vector<std::string>> describe(Range rows, Range columns);

  // Returns the place in a tile's array of the element that has these indexes.
  uint64_t element_at(std::span<const uint64_t> indexes) const;

  // `element` counts within the tile's own array.
  AskedValue value_of(TileId tile, uint64_t element);

 private:
  const rundir::MapSymbol* symbol_on(TileId tile) const;
  void visit_tile(TileId tile, Range rows, Range columns, Visit visit);

  Session& session_;
  MemoryReader memory_;
  const rundir::MapSymbol* symbol_ = nullptr;
  std::vector<const rundir::MapSymbol*> by_kernel_;  // Null where it is missing or of another type.
  std::vector<const rundir::MapSymbol*> others_;
  TileRect tiles_;
  uint64_t tile_rows_ = 1;
  uint64_t tile_columns_ = 1;
};

}  // namespace limn::query
