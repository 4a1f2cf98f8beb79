#pragma once

#include "base/core/palette.h"
#include "query/waits/critical_path.h"

namespace limn::cli {

// Returns a text such as `12.5%`.
std::string share_of(uint64_t part, uint64_t whole);

// Returns a text such as `heat.c:40`, or `??`.
std::string line_of(const SourceLocation& place);

// Each table has at most `most_rows` rows.
std::string waits_as_text(const query::WaitProfile& profile, size_t most_rows,
                          const Palette& palette);
std::string critical_path_as_text(const query::CriticalPath& path, size_t most_rows,
                                  const Palette& palette);

}  // namespace limn::cli
