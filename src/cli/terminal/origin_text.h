#pragma once

#include "base/core/palette.h"
#include "query/values/tree.h"

namespace limn::cli {

std::string origin_as_text(const query::Run& run, const query::Origin& origin,
                           const Palette& palette);
std::string tree_as_text(const query::Run& run, const query::ValueNode& root,
                         const Palette& palette);

// Appends the place's frames and, after a colon, the text of its line.
void append_quoted_place(std::string& out, const trace::SourcePlace& place, const Palette& palette);

// `tile (1,2), step 7, time 19, task 0`
std::string describe_moment(const query::Run& run, const query::KeptStep& kept);

}  // namespace limn::cli
