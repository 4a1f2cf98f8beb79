#pragma once

#include <optional>
#include <vector>

#include "base/host/tiles.h"

namespace limn::rundir {

constexpr uint32_t max_kernels = 1024;
constexpr uint32_t max_queue_depth = 65536;
constexpr uint32_t max_link_latency = 1000000;
constexpr uint32_t max_tile_memory = uint32_t{64} << 20;

// What a layout says of all its tiles.
struct GridSettings {
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t queue_depth = 4;                    // In words.
  uint32_t link_latency = 1;                   // In instructions.
  uint32_t memory = uint32_t{48} << 10;        // For a tile's data and stack.
  uint32_t print_buffer = uint32_t{16} << 10;  // For its records.

  TileRect whole() const { return {.width = width, .height = height}; }
  bool holds(const TileRect& rect) const;

  // `4×4`
  std::string describe() const;

  bool operator==(const GridSettings&) const = default;
};

// Which kernel is on each tile.
class Grid {
 public:
  static constexpr uint16_t no_kernel = UINT16_MAX;

  Grid() = default;
  explicit Grid(const GridSettings& settings)
      : settings_(settings), kernels_(settings.whole().area(), no_kernel) {}

  const GridSettings& settings() const { return settings_; }
  uint32_t width() const { return settings_.width; }
  uint32_t tile_count() const { return kernels_.size(); }
  uint32_t index_of(uint32_t x, uint32_t y) const { return (y * width()) + x; }
  uint16_t kernel_on(uint32_t tile) const { return kernels_[tile]; }

  // The grid holds `rect`. Stops at a tile that has a kernel already, and returns it.
  std::optional<uint32_t> place(uint16_t kernel, const TileRect& rect);

  // Calls `visit(tile)` for each tile of `rect`, row by row.
  template <typename Visit>
  void for_each_tile(const TileRect& rect, Visit&& visit) const {
    for (uint32_t y = rect.y; y < rect.y + rect.height; ++y) {
      for (uint32_t x = rect.x; x < rect.x + rect.width; ++x) {
        visit(index_of(x, y));
      }
    }
  }

 private:
  GridSettings settings_;
  std::vector<uint16_t> kernels_;
};

}  // namespace limn::rundir
