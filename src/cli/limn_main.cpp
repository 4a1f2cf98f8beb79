#include <CLI/CLI.hpp>

#include <algorithm>
#include <array>

#include "base/output.h"
#include "cli/command.h"
#include "cli/console.h"

namespace limn::cli {
namespace {

void add_parameter(CLI::App& app, const Parameter& parameter) {
  CLI::Option* option = nullptr;
  if (bool* const* flag = std::get_if<bool*>(&parameter.target)) {
    app.add_flag(parameter.names, **flag, parameter.help);
    return;
  }
  if (std::string* const* text = std::get_if<std::string*>(&parameter.target)) {
    option = app.add_option(parameter.names, **text, parameter.help);
  } else {
    option = app.add_option(parameter.names, *std::get<std::vector<std::string>*>(parameter.target),
                            parameter.help);
    // An option takes one value each time, and leaves the next word to the arguments.
    option->allow_extra_args(!parameter.names.starts_with('-'));
  }
  option->type_name(parameter.value_name)->required(parameter.is_required);
  if (!parameter.choices.empty()) {
    option->check(CLI::IsMember(parameter.choices).description(""));
  }
}

std::string describe_mistake(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App* chosen = &app;
  std::string name = app.get_name();
  while (!chosen->get_subcommands().empty()) {
    chosen = chosen->get_subcommands()[0];
    name += " " + chosen->get_name();
  }
  std::string problem = error.what();
  if (chosen->get_require_subcommand_min() != 0) {
    const std::vector<std::string> words = app.remaining(/*recurse=*/true);
    problem = words.empty() ? "name a command" : "no command is called '" + words[0] + "'";
  }
  return problem + "; see `" + name + " --help`";
}

// Commands whose names have two words are in one of these.
Usage family_called(const std::string& name) {
  const std::array<Usage, 3> families = {{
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
  }};
  return *std::ranges::find(families, name, &Usage::name);
}

CLI::App& add_command(CLI::App& app, const Usage& usage) {
  const size_t space = usage.name.find(' ');
  CLI::App* parent = &app;
  if (space != std::string::npos) {
    const std::string family = usage.name.substr(0, space);
    const auto known =
        app.get_subcommands([&](CLI::App* each) { return each->get_name() == family; });
    parent =
        known.empty() ? add_command(app, family_called(family)).require_subcommand(1) : known[0];
  }
  CLI::App& parser = *parent->add_subcommand(usage.name.substr(space + 1), usage.summary);
  parser.group("Commands");
  parser.footer("Examples:\n" + usage.examples);
  for (const Parameter& parameter : usage.parameters) {
    add_parameter(parser, parameter);
  }
  return parser;
}

void run_limn(int argc, char** argv) {
  const std::array commands = {make_symbolize_command(),       make_debuginfo_command(),
                               make_listing_command(),         make_print_command(),
                               make_build_command(),           make_run_command(),
                               make_mem_list_command(),        make_mem_show_command(),
                               make_mem_get_command(),         make_mem_set_command(),
                               make_trace_import_command(),    make_trace_show_command(),
                               make_trace_state_command(),     make_trace_profile_command(),
                               make_trace_origin_command(),    make_trace_diff_command(),
                               make_trace_export_command(),    make_summary_flags_command(),
                               make_summary_extract_command(), make_summary_callers_command(),
                               make_summary_callees_command(), make_summary_uses_command(),
                               make_summary_offload_command(), make_summary_unused_command(),
                               make_summary_graph_command(),   make_view_command(),
                               make_launch_command()};
  CLI::App app("Limn shows compiled code as the source it came from.", "limn");
  app.set_version_flag("--version", "limn " LIMN_VERSION);
  app.require_subcommand(1);
  app.footer("Example:\n  limn symbolize ./server 0x1139\n\n`limn COMMAND --help` tells more.");
  Command* chosen = nullptr;
  for (const std::unique_ptr<Command>& command : commands) {
    add_command(app, command->usage()).callback([&] { chosen = command.get(); });
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return;
  } catch (const CLI::ParseError& error) {
    throw UsageError(describe_mistake(app, error));
  }
  chosen->run();
}

}  // namespace
}  // namespace limn::cli

int main(int argc, char** argv) {
  return limn::cli::run_program("limn", [&] { limn::cli::run_limn(argc, argv); });
}
