#pragma once

#include "summary/loops/verdicts.h"

namespace limn::summary::loops {

// The lines that put a loop on a device.
struct Directive {
  std::string above;               // It is empty if there is none.
  std::string below;               // It ends the regions that `above` opens, if there are any.
  std::string routine;             // What each callee needs.
  std::string declaration;         // What the data that callees use needs.
  std::vector<std::string> needs;  // What else must be done, or why there is no directive.
};

// Returns the clauses that both standards spell alike, such as `private(t)`.
std::vector<std::string> scoping_clauses_of(const Clauses& clauses);

// What `offload` says of a loop, besides what it says of a function.
struct LoopPort {
  std::optional<Verdict> verdict;  // A function has none.
  Directive directive;
};

// `standard` is `openacc` or `openmp`, or empty for no directive. Throws `Error` if it is another,
// or if a directive is wanted for a function.
LoopPort plan_port(Verdicts& verdicts, Code code, std::string_view standard);

}  // namespace limn::summary::loops
