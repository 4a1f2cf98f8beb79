#include "debug/linux/proc_file.h"
#include "limn/debug.h"

bool limn_is_debugger_attached() {
  constexpr std::string_view key = "TracerPid:";
  bool has_tracer = false;
  limn::debug::search_lines("/proc/self/status", [&](std::string_view line) {
    has_tracer = line.starts_with(key) && line.find_first_of("123456789") != std::string_view::npos;
    return line.starts_with(key);
  });
  return has_tracer;
}
