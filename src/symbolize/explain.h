#pragma once

#include <string>

#include "symbolize/module.h"

namespace limn::symbolize {

// Why `frames`, the answer for `address`, has no source line, and what would give it one.
// It also says when inlined calls are unknown. Otherwise it is empty. Addresses that lack it for
// the same reason get the same text.
std::string explain_missing(const Module& module, Address address, const Frames& frames);

// The same, for a module that has no DWARF at all; else empty.
std::string explain_missing_dwarf(const Module& module);

// Why a bare number may not mean what its writer thinks, where sections all start at 0; else empty.
std::string explain_ambiguity(const object::ObjectFile& file, uint64_t number);

}  // namespace limn::symbolize
