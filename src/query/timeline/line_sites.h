#pragma once

#include <unordered_map>

#include "query/steps/run.h"

namespace limn::query {

// What an instruction is to a line that it has among its frames.
struct LineSite {
  uint32_t copy = 0;  // Each place where the line's function is inlined has a copy of the line.
  uint32_t rank = 0;  // The instructions are ranked by when they first ran.
  bool is_in_inlined_call = false;
  // An unrolled loop has the line several times in a row, and each has one such instruction.
  bool marks_iteration = false;
  bool precedes_marks = false;  // It first ran before any of those.
};

using LineSites = std::unordered_map<const trace::Site*, LineSite>;

// Returns those that the tile has run. Throws `Error`.
LineSites find_line_sites(Run& run, TileId tile, std::string_view file, uint32_t line);

// Returns whether the text is a whole loop, as `for (…) sum += a[i];` is.
bool is_whole_loop(std::string_view line_text);

}  // namespace limn::query
