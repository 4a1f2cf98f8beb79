#pragma once

#include "sim/report/summary.h"

// Compares two schedules of one run, both of which have kept their histories.
//
// What a tile receives from one neighbour comes in one order, whatever the delays. So two schedules
// can only part where a tile starts its tasks and handlers in another order.
namespace limn::sim {

// Returns the tiles whose starts must be watched to tell where the schedules part, in order. It
// returns none if their variables, prints and endings are the same.
std::vector<uint32_t> find_suspects(const Outcome& first, const Outcome& second);

// Both have watched those tiles.
rundir::Race describe_race(const Outcome& first, const Outcome& second, TextPool& texts);

}  // namespace limn::sim
