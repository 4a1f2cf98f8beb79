#pragma once

#include <string_view>

#include "trace/import/log_import.h"

// The `.dasm` files that a Snitch cluster's simulation writes.
namespace limn::trace {

// Returns whether the line is a sign of the format.
bool is_snitch_line(std::string_view line);

void read_snitch_log(LogImport& log);

}  // namespace limn::trace
