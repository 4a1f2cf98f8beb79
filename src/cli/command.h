#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace limn::cli {

// An argument, or an option if its name starts with a dash.
struct Parameter {
  std::string names;       // `FILE`, or `-o,--output`.
  std::string value_name;  // For an option that takes a value.
  std::string help;
  std::variant<bool*, std::string*, std::vector<std::string>*> target;
  bool is_required = false;
  std::vector<std::string> choices;
  bool takes_the_rest = false;  // From the first word on that is none of the command's options.
};

struct Usage {
  std::string name;  // `print`, or with its family, `mem get`.
  std::string summary;
  std::string examples;
  std::vector<Parameter> parameters;
};

// One of `limn`'s commands. It describes its parameters as plain data, so that only one file has to
// compile the argument parser.
class Command {
 public:
  virtual ~Command() = default;

  // The targets are this object's members, which are filled before `run()`.
  virtual Usage usage() = 0;
  virtual void run() = 0;
};

std::unique_ptr<Command> make_symbolize_command();
std::unique_ptr<Command> make_index_command();
std::unique_ptr<Command> make_debuginfo_command();
std::unique_ptr<Command> make_listing_command();
std::unique_ptr<Command> make_print_command();
std::unique_ptr<Command> make_build_command();
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_mem_list_command();
std::unique_ptr<Command> make_mem_show_command();
std::unique_ptr<Command> make_mem_get_command();
std::unique_ptr<Command> make_mem_set_command();
std::unique_ptr<Command> make_mem_check_command();
std::unique_ptr<Command> make_trace_import_command();
std::unique_ptr<Command> make_trace_show_command();
std::unique_ptr<Command> make_trace_state_command();
std::unique_ptr<Command> make_trace_profile_command();
std::unique_ptr<Command> make_trace_origin_command();
std::unique_ptr<Command> make_trace_writes_command();
std::unique_ptr<Command> make_trace_critical_path_command();
std::unique_ptr<Command> make_trace_diff_command();
std::unique_ptr<Command> make_trace_export_command();
std::unique_ptr<Command> make_summary_flags_command();
std::unique_ptr<Command> make_summary_extract_command();
std::unique_ptr<Command> make_summary_callers_command();
std::unique_ptr<Command> make_summary_callees_command();
std::unique_ptr<Command> make_summary_uses_command();
std::unique_ptr<Command> make_summary_offload_command();
std::unique_ptr<Command> make_summary_loops_command();
std::unique_ptr<Command> make_summary_check_command();
std::unique_ptr<Command> make_summary_unused_command();
std::unique_ptr<Command> make_summary_graph_command();
std::unique_ptr<Command> make_view_command();
std::unique_ptr<Command> make_gdb_command();
std::unique_ptr<Command> make_gdbserver_command();
std::unique_ptr<Command> make_launch_command();
std::unique_ptr<Command> make_triton_command();
std::unique_ptr<Command> make_serve_command();

}  // namespace limn::cli
