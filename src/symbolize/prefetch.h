#pragma once

#include <span>

#include "symbolize/module.h"

namespace limn::symbolize {

constexpr size_t prefetch_group_size = 16;

// Locates each address, and brings into the cache what resolving it will read.
void prefetch(const Module& module, std::span<Located, prefetch_group_size> group);

// Does that for the first of some queries. A wrong guess only costs time, so this need not know
// each program's ways to write an address.
void prefetch(const Module& module, std::span<const std::string_view> queries,
              std::span<Located, prefetch_group_size> group);

}  // namespace limn::symbolize
