#include "rundir/symbol_array.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/host/array_text.h"
#include "base/host/error.h"
#include "base/host/strides.h"
#include "base/host/text.h"

namespace limn::rundir {
namespace {

constexpr size_t y_axis = 0;
constexpr size_t x_axis = 1;
constexpr size_t grid_axes = 2;

std::string name_of_axis(size_t axis) {
  if (axis < grid_axes) {
    return axis == y_axis ? "y" : "x";
  }
  return fmt::format("n{}", axis - grid_axes);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) {
    parts.push_back(trimmed({part.begin(), part.end()}));
  }
  return parts;
}

}  // namespace

SymbolArray::SymbolArray(const Directory& directory, const MemoryMap& map, std::string_view name,
                         const std::optional<TileRect>& within)
    : directory_(directory), has_grid_axes_(!within || within->area() > 1) {
  choose_tiles(map, resolve_symbol(map, name, directory.path()), directory.choose_tiles(within));
  if (size() > max_array_size) {
    throw Error(error_code::too_many_tiles, directory.path(),
                fmt::format("{} takes {}, and the limit is 16 GiB", symbol_->name,
                            counted(size(), "byte")));
  }
  lengths_ = {rect_.height, rect_.width};
  lengths_.insert(lengths_.end(), type().shape.begin(), type().shape.end());
  std::vector<std::vector<size_t>> groups;
  for (size_t axis = has_grid_axes_ ? 0 : grid_axes; axis < lengths_.size(); ++axis) {
    groups.push_back({axis});
  }
  arrange(groups);
}

void SymbolArray::choose_tiles(const MemoryMap& map, const std::string& name,
                               const TileRect& within) {
  for (const KernelMap& kernel : map) {
    by_kernel_.push_back(kernel.find(name));
  }
  TileRect first;
  std::set<const MapSymbol*> checked;
  grid().for_each_tile(within, [&](uint32_t tile) {
    const MapSymbol* symbol = symbol_on(tile);
    const TileRect place = rect_of_tile(tile, grid().width());
    if (symbol == nullptr) {
      return;
    }
    if (symbol_ == nullptr) {
      symbol_ = symbol;
      first = place;
    }
    if (checked.insert(symbol).second && symbol->type != type()) {
      const bool looks_alike = symbol->type.describe() == type().describe();
      throw Error(error_code::symbol_differs, directory_.path(),
                  fmt::format("{} is {} on tile {} but {}{} on tile {}", name, type().describe(),
                              first.describe(), looks_alike ? "another " : "",
                              symbol->type.describe(), place.describe()));
    }
    rect_ = rect_.joined(place);
  });
  if (symbol_ == nullptr) {
    throw Error(error_code::symbol_elsewhere, directory_.path(),
                fmt::format("{} is not on {}", name, describe_tiles({&within, 1})));
  }
}

void SymbolArray::arrange(const std::vector<std::vector<size_t>>& groups) {
  axes_.clear();
  shape_.clear();
  strides_.assign(lengths_.size(), size());
  uint64_t stride = size();
  for (const std::vector<size_t>& group : groups) {
    axes_.push_back(joined(std::views::transform(group, name_of_axis), "*"));
    shape_.push_back(1);
    for (const size_t axis : group) {
      shape_.back() *= lengths_[axis];
      stride /= lengths_[axis];
      strides_[axis] = stride;
    }
  }
}

std::expected<void, std::string> SymbolArray::reorder(std::string_view order) {
  std::vector<std::string> all;
  std::ranges::transform(std::views::iota(size_t{0}, lengths_.size()), std::back_inserter(all),
                         name_of_axis);
  const auto needed = std::span(all).subspan(has_grid_axes_ ? 0 : grid_axes);
  const auto refuse = [&](const std::string& problem) {
    return std::unexpected(problem + "; " + name() + " has " +
                           (needed.empty() ? "none" : "the axes " + joined(needed, ",")));
  };
  std::vector<std::vector<size_t>> groups;
  std::set<std::string_view> seen;
  for (const std::string_view group : split(order, ',')) {
    groups.emplace_back();
    for (const std::string_view axis : group.empty() ? std::vector{group} : split(group, '*')) {
      const auto found = std::ranges::find(all, axis);
      if (found == all.end()) {
        return refuse("'" + std::string(axis) + "' is not an axis");
      }
      if (!seen.insert(axis).second) {
        return refuse(*found + " is named twice");
      }
      groups.back().push_back(found - all.begin());
    }
  }
  for (const std::string& axis : needed) {
    if (!seen.contains(axis)) {
      return refuse(axis + " is left out");
    }
  }
  arrange(groups);
  return {};
}

const MapSymbol* SymbolArray::symbol_on(uint32_t tile) const {
  const uint16_t kernel = grid().kernel_on(tile);
  return kernel != Grid::no_kernel ? by_kernel_[kernel] : nullptr;
}

std::vector<TileRect> SymbolArray::gaps() const {
  std::vector<uint32_t> tiles;
  grid().for_each_tile(rect_, [&](uint32_t tile) {
    if (symbol_on(tile) == nullptr) {
      tiles.push_back(tile);
    }
  });
  return rects_of_tiles(tiles, grid().width());
}

bool SymbolArray::is_in_gap(uint64_t element) const {
  const auto place_on = [&](size_t axis) {
    return element * type().size / strides_[axis] % lengths_[axis];
  };
  return symbol_on(grid().index_of(rect_.x + place_on(x_axis), rect_.y + place_on(y_axis))) ==
         nullptr;
}

uint64_t SymbolArray::start_of(uint32_t tile) const {
  const TileRect place = rect_of_tile(tile, grid().width());
  return ((place.y - rect_.y) * strides_[y_axis]) + ((place.x - rect_.x) * strides_[x_axis]);
}

Range SymbolArray::range_on(uint32_t tile) const {
  const TileRect place = rect_of_tile(tile, grid().width());
  const MapSymbol* symbol = rect_.contains(place.x, place.y) ? symbol_on(tile) : nullptr;
  return symbol != nullptr ? Range{symbol->address, symbol->address + type().whole_size()}
                           : Range();
}

uint64_t SymbolArray::slab_size() const {
  const uint64_t tile_size = type().whole_size();
  const uint64_t row_size = rect_.width * tile_size;
  if (rect_.height > 1 && strides_[y_axis] != row_size) {
    return size();
  }
  return rect_.width > 1 && strides_[x_axis] != tile_size ? row_size : tile_size;
}

size_t SymbolArray::moved_axes() const {
  size_t rank = type().shape.size();
  for (uint64_t run = type().size; rank > 0 && strides_[grid_axes + rank - 1] == run; --rank) {
    run *= type().shape[rank - 1];
  }
  return rank;
}

// The innermost axes that keep their order are copied at once.
template <typename Visit>
void SymbolArray::for_each_run(uint64_t start, Visit&& visit) const {
  const std::span shape(type().shape);
  const size_t rank = moved_axes();
  const uint64_t run = type().size * element_count(shape.subspan(rank));
  uint64_t done = 0;
  const auto visit_run = [&](uint64_t offset) {
    visit(done, offset, run);
    done += run;
  };
  for_each_offset(shape.first(rank), std::span(strides_).subspan(grid_axes), visit_run, start);
}

void SymbolArray::scatter(Bytes own, uint64_t start, std::span<uint8_t> elements) const {
  for_each_run(start, [&](uint64_t in_tile, uint64_t in_array, uint64_t size) {
    std::copy_n(&own[in_tile], size, &elements[in_array]);
  });
}

Bytes SymbolArray::take_from_slab(uint32_t tile, Bytes slab, std::vector<uint8_t>& room) const {
  const uint64_t start = start_of(tile) % slab.size();
  if (moved_axes() == 0) {
    return slab.subspan(start, type().whole_size());
  }
  room.resize(type().whole_size());
  for_each_run(start, [&](uint64_t in_tile, uint64_t in_array, uint64_t size) {
    std::copy_n(&slab[in_array], size, &room[in_tile]);
  });
  return room;
}

Bytes SymbolArray::read_own(const Image& image, uint32_t tile, std::vector<uint8_t>& room) const {
  const Range range = range_on(tile);
  room.assign(range.empty() ? type().whole_size() : 0, 0);
  Bytes whole;
  const auto take = [&](Bytes piece) {
    if (piece.size() == range.size()) {
      whole = piece;
    } else {
      room.insert(room.end(), piece.begin(), piece.end());
    }
  };
  if (!range.empty() && !image.visit(tile, range, take)) {
    throw Error(directory_.path_of(map_name),
                fmt::format("{} at {:#x} is outside the tile's memory", name(), range.begin));
  }
  return room.empty() ? whole : room;
}

std::vector<uint8_t> SymbolArray::gather(
    FunctionRef<Bytes(uint32_t tile, Range range)> read) const {
  std::vector<uint8_t> elements(size());
  grid().for_each_tile(rect_, [&](uint32_t tile) {
    if (const Range range = range_on(tile); !range.empty()) {
      scatter(read(tile, range), start_of(tile), elements);
    }
  });
  return elements;
}

std::vector<uint8_t> SymbolArray::read(const Image& image) const {
  std::vector<uint8_t> room;
  return gather([&](uint32_t tile, Range /*range*/) { return read_own(image, tile, room); });
}

void SymbolArray::stream(const Image& image, FunctionRef<void(Bytes)> take) const {
  const bool is_in_order = slab_size() == type().whole_size() && moved_axes() == 0;
  std::vector<uint8_t> slab(is_in_order ? 0 : slab_size());
  std::vector<uint8_t> room;
  uint64_t done = 0;
  grid().for_each_tile(rect_, [&](uint32_t tile) {
    const Bytes own = read_own(image, tile, room);
    if (is_in_order) {
      take(own);
      return;
    }
    scatter(own, start_of(tile) % slab.size(), slab);
    done += own.size();
    if (done % slab.size() == 0) {
      take(slab);
    }
  });
}

void SymbolArray::check_is_variable() const {
  grid().for_each_tile(rect_, [&](uint32_t tile) {
    if (const MapSymbol* symbol = symbol_on(tile); symbol != nullptr && symbol->is_constant) {
      throw Error(directory_.path(),
                  fmt::format("{} is a constant, which the compiler may have copied into the code; "
                              "declare it without `const` and `static`",
                              name()));
    }
  });
}

std::string SymbolArray::describe_gaps() const {
  const std::vector<TileRect> lacking = gaps();
  return lacking.empty() ? "" : name() + " is not on " + describe_tiles(lacking, 4);
}

}  // namespace limn::rundir
