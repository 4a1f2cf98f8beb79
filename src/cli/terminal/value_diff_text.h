#pragma once

#include "base/core/palette.h"
#include "query/compare/value_diff.h"

namespace limn::cli {

// Returns the first few tiles' differences, the earliest first, since later ones often follow from
// it.
std::string value_diffs_as_text(std::array<const query::Run*, 2> runs,
                                std::span<const query::TileValueDiff> diffs,
                                const Palette& palette);

// Prints how the comparison came out. It is an error unless all agrees.
void conclude_value_diffs(std::span<const query::TileValueDiff> diffs);

}  // namespace limn::cli
