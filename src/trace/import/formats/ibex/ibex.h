#pragma once

#include <string_view>

#include "trace/import/log_import.h"

// The tracers of Ibex and of CV32E40P, which both come from RI5CY's.
namespace limn::trace {

// Returns whether the line is a sign of the format.
bool is_ibex_line(std::string_view line);

void read_ibex_log(LogImport& log);

bool is_cv32e40p_line(std::string_view line);
void read_cv32e40p_log(LogImport& log);

}  // namespace limn::trace
