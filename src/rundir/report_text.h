#pragma once

#include "base/core/palette.h"
#include "rundir/report.h"

namespace limn::rundir {

// The groups of tiles with their stacks, who waits for whom, and any race. If `quotes_sources`,
// each stack has the text of its innermost line whose source is there.
std::string describe_report(const Report& report, bool quotes_sources, const Palette& palette);

}  // namespace limn::rundir
