#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace limn::query {

enum CellCode : uint8_t { absent_cell, unknown_cell, non_finite_cell, first_shade };

constexpr size_t shade_count = 256 - first_shade;

// The mean of the numbers in one cell. A NaN or an infinity among them outweighs the rest.
class Mean {
 public:
  void add(double number);
  void add_unknown() { has_unknown_ = true; }

  CellCode code() const;  // `first_shade` if it is a finite number.
  double value() const { return value_; }

 private:
  double value_ = 0;
  uint32_t count_ = 0;
  bool has_unknown_ = false;
};

// A grid or a heat map, with one byte for each cell, row by row.
struct Picture {
  size_t width = 0;
  std::vector<uint8_t> cells;       // Each is a `CellCode`, or a later shade.
  std::vector<std::string> legend;  // The names of the shades, if they are categories.
  std::optional<std::pair<double, double>> range;  // The numbers of the first and the last shade.
  std::optional<std::pair<size_t, size_t>> extremes;  // The first cells that have those.
  std::vector<double> numbers;                        // Each cell's, if the picture is small.
};

// Spreads the shades evenly from the lowest number to the highest.
Picture shade(size_t width, std::span<const Mean> cells);

}  // namespace limn::query
