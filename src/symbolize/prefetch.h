#pragma once

#include <span>

#include "symbolize/module.h"

namespace limn::symbolize {

constexpr size_t prefetch_group_size = 16;

// Locates each address, and brings into the cache what resolving it will read.
void prefetch(const Module& module, std::span<Located, prefetch_group_size> group);

}  // namespace limn::symbolize
