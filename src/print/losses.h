#pragma once

#include "print/record_layout.h"

namespace limn::print {

// Adds up what the buffers had no room for, and says so with the cure.
void count_dropped(const Snapshot& snapshot, const Sites& sites, PrintLosses& losses,
                   std::vector<std::string>& warnings);

}  // namespace limn::print
