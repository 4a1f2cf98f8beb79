#pragma once

#include <expected>
#include <optional>

#include "base/core/function_ref.h"
#include "rundir/image.h"
#include "rundir/memory_map.h"

namespace limn::rundir {

constexpr uint64_t max_array_size = uint64_t{16} << 30;

// A symbol as one array over tiles. Its axes are `y` and `x`, which span the smallest rectangle
// around the tiles that have the symbol, and then its own: `n0`, `n1`, and so on.
class SymbolArray {
 public:
  // One tile in `within` gives an array without `y` and `x`.
  // Throws `Error`. The directory and the map outlive it.
  SymbolArray(const Directory& directory, const MemoryMap& map, std::string_view name,
              const std::optional<TileRect>& within);

  // Takes axes as `x, y, n0`. Those that `*` joins become one. The error says what is wrong.
  std::expected<void, std::string> reorder(std::string_view order);

  const std::string& name() const { return symbol_->name; }
  const debuginfo::ValueType& type() const { return symbol_->type; }
  const Grid& grid() const { return directory_.grid(); }
  const TileRect& rect() const { return rect_; }
  const std::vector<std::string>& axes() const { return axes_; }
  const std::vector<uint64_t>& shape() const { return shape_; }
  uint64_t size() const { return rect_.area() * type().whole_size(); }

  // The tiles in the rectangle that lack the symbol.
  std::vector<TileRect> gaps() const;
  bool is_in_gap(uint64_t element) const;

  // Returns `x is not on tile (0,1)`; empty if there is no gap.
  std::string describe_gaps() const;

  // The elements in row-major order, each as the tile has it. Those in gaps are 0.
  std::vector<uint8_t> read(const Image& image) const;
  std::vector<uint8_t> gather(FunctionRef<Bytes(uint32_t tile, Range range)> read) const;

  // Returns one tile's bytes, which are zeros in a gap. They are put into `room` if the image does
  // not have them in one piece.
  Bytes read_own(const Image& image, uint32_t tile, std::vector<uint8_t>& room) const;

  // Hands on what `read` returns in pieces, and holds no more than a slab of it.
  void stream(const Image& image, FunctionRef<void(Bytes)> take) const;

  // A slab is the shortest part of the elements that has whole tiles: one tile in the usual order,
  // a row of tiles if `y` is the slowest axis, and otherwise all.
  uint64_t slab_size() const;
  uint64_t slab_of(uint32_t tile) const { return start_of(tile) / slab_size(); }

  // Returns a tile's bytes from its slab. They are put into `room` if they are not in order there.
  Bytes take_from_slab(uint32_t tile, Bytes slab, std::vector<uint8_t>& room) const;

  // Returns the symbol's addresses; empty on a tile that is not among the array's.
  Range range_on(uint32_t tile) const;

  // Throws `Error` if it is a constant on any tile.
  void check_is_variable() const;

 private:
  void choose_tiles(const MemoryMap& map, const std::string& name, const TileRect& within);
  void arrange(const std::vector<std::vector<size_t>>& groups);
  const MapSymbol* symbol_on(uint32_t tile) const;

  // Returns the offset in the array of a tile's first element.
  uint64_t start_of(uint32_t tile) const;

  // Returns how many of the symbol's own axes do not keep their places, counted from the slowest.
  size_t moved_axes() const;

  void scatter(Bytes own, uint64_t start, std::span<uint8_t> elements) const;

  // Calls `visit(offset in the tile, offset in the array, size)` for all of a tile's bytes.
  template <typename Visit>
  void for_each_run(uint64_t start, Visit&& visit) const;

  const Directory& directory_;
  const MapSymbol* symbol_ = nullptr;
  std::vector<const MapSymbol*> by_kernel_;
  TileRect rect_;
  bool has_grid_axes_ = true;
  std::vector<uint64_t> lengths_;  // For `y`, `x` and its own axes, in that order.
  std::vector<uint64_t> strides_;  // The bytes from one index to the next, for the same axes.
  std::vector<std::string> axes_;
  std::vector<uint64_t> shape_;
};

}  // namespace limn::rundir
