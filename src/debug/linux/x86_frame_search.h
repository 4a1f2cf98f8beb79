#pragma once

#include <optional>

#include "debug/linux/cpu.h"

namespace limn::debug::x86 {

// Works out the rules of a frame in `code` that has none, as most of musl's have none.
std::optional<dwarf::FrameRules> search_for_rules(const cpu::Frame& frame, Range code,
                                                  dwarf::Target& stack);

}  // namespace limn::debug::x86
