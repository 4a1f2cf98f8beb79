#pragma once

#include "summary/loops/replay/history.h"

// A *region* is a path whose subscripts may be ranges.
namespace limn::summary::loops {

// Returns whether the region has all of the path's memory. The prover has what holds at the path.
bool covers(const Path* region, const Path* path, const Prover& prover);

// Returns the region that both make up, if the second follows the first without a gap; else null.
const Path* adjoined(Paths& paths, const Path* first, const Path* second);

// Returns what all iterations of a loop surely write, if each writes this. `last` is the counter's
// last value.
std::optional<SureWrite> over_all_iterations(History& history, const SureWrite& write,
                                             const LoopRun& loop, const Polynomial& last);

// Returns whether a subscript stays within its extent. One that the source spells does, since a
// program must keep to its bounds, unless it can be shown to leave them.
bool stays_in_bounds(const Subscript& subscript, const Prover& prover);

}  // namespace limn::summary::loops
