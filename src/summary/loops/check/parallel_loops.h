#pragma once

#include "summary/loops/check/findings.h"
#include "summary/loops/judgement.h"

namespace limn::summary::loops {

// Compares the directives on one function's loops with what the loops need.
void check_parallel_loops(const JudgingContext& context, Findings& findings);

}  // namespace limn::summary::loops
