#include "cli/command_list.h"

#include <ranges>
#include <sstream>

namespace limn::cli {

std::vector<std::unique_ptr<Command>> make_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make : {
           make_symbolize_command,       make_debuginfo_command,
           make_listing_command,         make_print_command,
           make_build_command,           make_run_command,
           make_mem_list_command,        make_mem_show_command,
           make_mem_get_command,         make_mem_set_command,
           make_trace_import_command,    make_trace_show_command,
           make_trace_state_command,     make_trace_profile_command,
           make_trace_origin_command,    make_trace_diff_command,
           make_trace_export_command,    make_summary_flags_command,
           make_summary_extract_command, make_summary_callers_command,
           make_summary_callees_command, make_summary_uses_command,
           make_summary_offload_command, make_summary_unused_command,
           make_summary_graph_command,   make_view_command,
           make_launch_command,
       }) {
    commands.push_back(make());
  }
  return commands;
}

std::vector<Usage> families() {
  return {
      {.name = "mem",
       .summary = "Read and change the memory of tiles, by symbol",
       .examples = "  limn mem list out\n  limn mem get out field -o field.npy"},
      {.name = "trace",
       .summary = "Import instruction traces, and ask about them",
       .examples = "  limn trace import spike.log --program app.elf -o out\n  limn trace origin "
                   "out --first-nan"},
      {.name = "summary",
       .summary = "Ask what calls what, and what touches which data, in a whole program",
       .examples = "  gcc $(limn summary flags gcc) *.c -o app\n  limn summary offload app solve"},
  };
}

std::vector<std::string> names_of(const Parameter& parameter) {
  std::vector<std::string> names;
  std::istringstream list(parameter.names);
  for (std::string name; std::getline(list, name, ',');) {
    names.push_back(name);
  }
  return names;
}

}  // namespace limn::cli
