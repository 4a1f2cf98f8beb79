#include "cli/command_list.h"

namespace limn::cli {

std::vector<std::unique_ptr<Command>> make_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make : {
           make_symbolize_command,
           make_index_command,
           make_debuginfo_command,
           make_listing_command,
           make_print_command,
           make_build_command,
           make_run_command,
           make_mem_list_command,
           make_mem_show_command,
           make_mem_get_command,
           make_mem_set_command,
           make_mem_check_command,
           make_trace_import_command,
           make_trace_show_command,
           make_trace_state_command,
           make_trace_profile_command,
           make_trace_critical_path_command,
           make_trace_origin_command,
           make_trace_writes_command,
           make_trace_diff_command,
           make_trace_export_command,
           make_summary_flags_command,
           make_summary_extract_command,
           make_summary_callers_command,
           make_summary_callees_command,
           make_summary_uses_command,
           make_summary_loops_command,
           make_summary_offload_command,
           make_summary_check_command,
           make_summary_unused_command,
           make_summary_graph_command,
           make_view_command,
           make_gdb_command,
           make_gdbserver_command,
           make_launch_command,
           make_triton_command,
           make_serve_command,
       }) {
    commands.push_back(make());
  }
  return commands;
}

}  // namespace limn::cli
