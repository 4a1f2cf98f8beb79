#pragma once

#include <string_view>

#include "trace/import/log_import.h"

// The log of QEMU's execlog plugin.
namespace limn::trace {

// Returns whether the line is a sign of the format.
bool is_execlog_line(std::string_view line);

void read_execlog_log(LogImport& log);

}  // namespace limn::trace
