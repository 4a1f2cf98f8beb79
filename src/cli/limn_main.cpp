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
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  if (!chosen.empty()) {
    return std::string(error.what()) + "; see `limn " + chosen[0]->get_name() + " --help`";
  }
  const std::vector<std::string> words = app.remaining();
  const std::string problem =
      words.empty() ? "name a command" : "no command is called '" + words[0] + "'";
  return problem + "; see `limn --help`";
}

void run_limn(int argc, char** argv) {
  const std::array commands = {make_symbolize_command(), make_debuginfo_command(),
                               make_listing_command(), make_print_command()};
  CLI::App app("Limn shows compiled code as the source it came from.", "limn");
  app.set_version_flag("--version", "limn " LIMN_VERSION);
  app.require_subcommand(1);
  app.footer("Example:\n  limn symbolize ./server 0x1139\n\n`limn COMMAND --help` tells more.");
  Command* chosen = nullptr;
  for (const std::unique_ptr<Command>& command : commands) {
    const Usage usage = command->usage();
    CLI::App* parser = app.add_subcommand(usage.name, usage.summary);
    parser->group("Commands");
    parser->footer("Examples:\n" + usage.examples);
    parser->callback([&] { chosen = command.get(); });
    for (const Parameter& parameter : usage.parameters) {
      add_parameter(*parser, parameter);
    }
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
