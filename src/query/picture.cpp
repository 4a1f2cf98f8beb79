#include "query/picture.h"

#include <algorithm>
#include <cmath>

namespace limn::query {
namespace {

constexpr size_t most_numbered_cells = 4096;

}  // namespace

void Mean::add(double number) {
  ++count_;
  if (!std::isfinite(number)) {
    value_ = std::isnan(value_) ? value_ : number;
  } else if (std::isfinite(value_)) {
    // A sum could overflow.
    value_ += (number / count_) - (value_ / count_);
  }
}

CellCode Mean::code() const {
  if (!std::isfinite(value_)) {
    return non_finite_cell;
  }
  if (has_unknown_) {
    return unknown_cell;
  }
  return count_ != 0 ? first_shade : absent_cell;
}

Picture shade(size_t width, std::span<const Mean> cells) {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (const Mean& cell : cells) {
    if (cell.code() == first_shade) {
      lowest = std::min(lowest, cell.value());
      highest = std::max(highest, cell.value());
    }
  }
  // Halves keep the difference finite.
  const double spread = (highest / 2) - (lowest / 2);
  Picture picture{.width = width};
  picture.cells.reserve(cells.size());
  for (const Mean& cell : cells) {
    const bool has_shade = cell.code() == first_shade && spread > 0;
    const double part = has_shade ? ((cell.value() / 2) - (lowest / 2)) / spread : 0;
    picture.cells.push_back(cell.code() + std::lround(part * (shade_count - 1)));
  }
  if (lowest <= highest) {
    const auto first_with = [&](double number) -> size_t {
      const auto has_it = [&](const Mean& cell) {
        return cell.code() == first_shade && cell.value() == number;
      };
      return std::ranges::find_if(cells, has_it) - cells.begin();
    };
    picture.range = {lowest, highest};
    picture.extremes = {first_with(lowest), first_with(highest)};
  }
  if (cells.size() <= most_numbered_cells) {
    std::ranges::transform(cells, std::back_inserter(picture.numbers), &Mean::value);
  }
  return picture;
}

}  // namespace limn::query
