#pragma once

#include <string_view>

#include "trace/import/log_import.h"

// CVA6's `instr_tracer`, and the mock tracer that stands in for it under Verilator.
namespace limn::trace {

// Returns whether the line is a sign of the format.
bool is_cva6_line(std::string_view line);

void read_cva6_log(LogImport& log);

}  // namespace limn::trace
