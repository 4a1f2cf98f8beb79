#pragma once

#include "print/buffer_image.h"

namespace limn::print {

// Adds up what the buffers had no room for, and says so with the cure.
void count_dropped(std::span<const BufferImage> buffers, PrintLosses& losses,
                   std::vector<std::string>& warnings);

// `1 record`, `2 records`.
std::string counted(uint64_t count, std::string_view noun);

}  // namespace limn::print
