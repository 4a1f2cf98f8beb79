#pragma once

#include <optional>

#include "limn/debug.hpp"

namespace limn::debug {

// Those that the handler was last installed with; nothing if it never was. If the program has
// closed their descriptor, whose number may be that of one of its own files by now, it is standard
// error.
std::optional<CrashOptions> installed_options();

void set_installed_options(const CrashOptions& options);

}  // namespace limn::debug
