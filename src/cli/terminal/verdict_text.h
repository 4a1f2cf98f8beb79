#pragma once

#include "summary/loops/directive.h"

namespace limn::cli {

// Says in one line why the loop is not parallel, or with which clauses and assumptions it is.
std::string describe_briefly(const summary::Program& program,
                             const summary::loops::Verdict& verdict);

// Returns all of the verdict, as pairs of a heading and its text.
std::vector<std::vector<std::string>> verdict_rows(const summary::Program& program,
                                                   const summary::loops::Verdict& verdict);

// Returns what must be done besides the directive, in the same form.
std::vector<std::vector<std::string>> directive_rows(const summary::Program& program,
                                                     const summary::loops::Verdict& verdict,
                                                     const summary::loops::Directive& directive);

}  // namespace limn::cli
