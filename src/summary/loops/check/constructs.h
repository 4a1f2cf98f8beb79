#pragma once

#include <functional>

#include "summary/loops/replay/history.h"

// What OpenACC's and OpenMP's directives mean, by their names. A combined one may be a single
// directive with all its words, or several that are within each other.
namespace limn::summary::loops {

inline bool is_acc(const DirectiveRun& directive) {
  return directive.name.starts_with("acc");
}

// Returns whether its body runs on a device.
bool is_compute_construct(const DirectiveRun& directive);

// Returns whether several threads, teams or gangs run its body.
bool starts_threads(const DirectiveRun& directive);

// Returns whether its loop's iterations may run at the same time.
bool shares_iterations(const History& history, const DirectiveRun& directive);

// A mapping puts data on the device. The other data clauses say that it is there.
bool is_mapping(const Clause& clause);
bool is_data_clause(const Clause& clause);
bool copies_in(const Clause& clause);
bool copies_out(const Clause& clause);

// Returns whether it is a routine of a runtime that does what a data clause does.
bool moves_data(const Function& function);

// Returns whether a clause's variable is, or has, the object.
bool names_object(const Clause& clause, const Path* path);

// Returns whether a clause of the directive, or of one around it, gives each thread its own.
bool is_privatized(const History& history, Index directive, const Path* path);

// Returns the innermost of the directive and those around it that passes the test, or else null.
const DirectiveRun* find_around(const History& history, Index directive,
                                const std::function<bool(const DirectiveRun&)>& test);

}  // namespace limn::summary::loops
