#pragma once

#include <string_view>

#include "trace/import/log_import.h"

// gem5's debug output with the flag `Exec`, or with `O3PipeView`.
namespace limn::trace {

// Returns whether the line is a sign of the format.
bool is_gem5_line(std::string_view line);

void read_gem5_log(LogImport& log);

}  // namespace limn::trace
