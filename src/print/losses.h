#pragma once

#include "print/record_layout.h"

namespace limn::print {

// Adds up what the buffers had no room for, and says so with the cure.
void count_dropped(std::span<const BufferImage> buffers, const Sites& sites, PrintLosses& losses,
                   std::vector<std::string>& warnings);

// `1 record`, `2 records`.
std::string counted(uint64_t count, std::string_view noun);

}  // namespace limn::print
