#include "query/memory/symbol_matrix.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/array_text.h"
#include "base/host/text.h"
#include "debuginfo/values/value_text.h"

namespace limn::query {
namespace {

constexpr uint64_t wrapped_columns = 16;
constexpr uint64_t piece_size = uint64_t{1} << 20;

// Returns the part of `range` that is in the block that starts at `first`, counted from there.
Range within(Range range, uint64_t first, uint64_t size) {
  return {.begin = std::max(range.begin, first) - first,
          .end = std::min(range.end, first + size) - first};
}

}  // namespace

SymbolMatrix::SymbolMatrix(Session& session, const Choice& choice, const rundir::MapSymbol* model)
    : session_(session),
      memory_(session, choice.when),
      tiles_(choice.is_of_grid ? session.directory().grid().settings().whole()
                               : choice.tile.rect()) {
  for (const rundir::KernelMap& kernel : session.memory_map()) {
    by_kernel_.push_back(kernel.find(choice.symbol));
  }
  symbol_ = model != nullptr ? model : symbol_on(choice.tile);
  const auto any =
      std::ranges::find_if(by_kernel_, [](const auto* each) { return each != nullptr; });
  if (symbol_ == nullptr && choice.is_of_grid && any != by_kernel_.end()) {
    symbol_ = *any;
  }
  if (symbol_ == nullptr || type().whole_size() == 0) {
    throw Error(
        fmt::format("tile {} has no variable '{}'", choice.tile.rect().describe(), choice.symbol));
  }
  for (const rundir::MapSymbol*& each : by_kernel_) {
    if (each == nullptr || each->type == type()) {
      continue;
    }
    if (choice.is_of_grid &&
        std::ranges::count(others_, each->type, &rundir::MapSymbol::type) == 0) {
      others_.push_back(each);
    }
    each = nullptr;
  }
  const uint64_t count = element_count(type().shape);
  const uint64_t in_a_row = type().members.empty() ? wrapped_columns : 1;
  tile_columns_ = type().shape.size() >= 2 ? type().shape.back() : std::min(count, in_a_row);
  tile_rows_ = (count + tile_columns_ - 1) / tile_columns_;
}

const rundir::MapSymbol* SymbolMatrix::symbol_on(TileId tile) const {
  const rundir::Grid& grid = session_.directory().grid();
  const uint16_t kernel = grid.kernel_on(grid.index_of(tile.x, tile.y));
  return kernel < by_kernel_.size() ? by_kernel_[kernel] : nullptr;
}

// Each reading goes back through the trace, so it takes in as many of the elements as it can.
void SymbolMatrix::visit_tile(TileId tile, Range rows, Range columns, Visit visit) {
  const rundir::MapSymbol* symbol = symbol_on(tile);
  const uint64_t size = type().size;
  const uint64_t end =
      std::min(element_count(type().shape), ((rows.end - 1) * tile_columns_) + columns.end);
  Range loaded;
  KnownBytes known;
  for (uint64_t row = rows.begin; symbol != nullptr && row < rows.end; ++row) {
    for (uint64_t column = columns.begin; column < columns.end; ++column) {
      const uint64_t index = (row * tile_columns_) + column;
      if (index >= end) {
        return;
      }
      if (!loaded.contains(index)) {
        loaded = {.begin = index, .end = std::min(end, index + 1 + (piece_size / size))};
        known = memory_.read(
            tile, {symbol->address + (loaded.begin * size), symbol->address + (loaded.end * size)});
      }
      const size_t offset = (index - loaded.begin) * size;
      visit(row, column,
            known.knows_value(type(), offset) ? Bytes(known.bytes).subspan(offset, size) : Bytes());
    }
  }
}

void SymbolMatrix::for_each(Range rows, Range columns, Visit visit) {
  for (uint64_t y = rows.begin / tile_rows_; y * tile_rows_ < rows.end; ++y) {
    for (uint64_t x = columns.begin / tile_columns_; x * tile_columns_ < columns.end; ++x) {
      const TileId tile{.y = static_cast<uint16_t>(tiles_.y + y),
                        .x = static_cast<uint16_t>(tiles_.x + x)};
      visit_tile(tile, within(rows, y * tile_rows_, tile_rows_),
                 within(columns, x * tile_columns_, tile_columns_),
                 [&](uint64_t row, uint64_t column, Bytes element) {
                   visit((y * tile_rows_) + row, (x * tile_columns_) + column, element);
                 });
    }
  }
}

std::vector<std::vector<std::string>> SymbolMatrix::describe(Range rows, Range columns) {
  std::vector<std::vector<std::string>> cells(rows.size(),
                                              std::vector<std::string>(columns.size()));
  for_each(rows, columns, [&](uint64_t row, uint64_t column, Bytes element) {
    std::string& cell = cells[row - rows.begin][column - columns.begin];
    if (element.empty()) {
      cell = "?";
    } else {
      debuginfo::append_value(cell, type(), element, /*is_full=*/false);
    }
  });
  return cells;
}

uint64_t SymbolMatrix::element_at(std::span<const uint64_t> indexes) const {
  const std::vector<uint64_t>& shape = type().shape;
  if (!std::ranges::equal(indexes, shape, std::less())) {
    throw Error(error_code::wrong_usage,
                fmt::format("{} is {} on a tile, so it has no element {}", symbol_->name,
                            type().describe(), bracketed(indexes)));
  }
  uint64_t element = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    element = (element * shape[axis]) + indexes[axis];
  }
  return element;
}

AskedValue SymbolMatrix::value_of(TileId tile, uint64_t element) {
  const rundir::MapSymbol* symbol = symbol_on(tile);
  const uint64_t size = type().size;
  if (symbol == nullptr || size > sizeof(uint64_t)) {
    throw Error("only a value of up to 8 bytes can be followed");
  }
  if (element >= element_count(type().shape)) {
    throw Error(fmt::format("{} has no element {}", symbol->name, element));
  }
  session_.trace_of(tile);
  const Address address = symbol->address + (element * size);
  debuginfo::ValueType single = type();
  single.shape.clear();
  return value_in_memory(session_.run(), memory_.moment_on(tile), address, number_type_of(single));
}

}  // namespace limn::query
