#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace limn::layout {

// The IR of a module or of one function, after a pass that changed it.
struct PassDump {
  std::string_view name;  // `SROAPass on main`
  std::string file_name;  // `stencil0-003-SROAPass.ll`
  std::string_view text;
};

// Splits what `-print-changed` wrote. Dumps of the functions in Limn's headers are left out.
std::vector<PassDump> split_ir_dump(std::string_view text, const std::string& file_prefix);

}  // namespace limn::layout
