#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/host/output.h"
#include "base/host/text.h"
#include "cli/command_list.h"
#include "cli/terminal/console.h"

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
    option->check([choices = parameter.choices](const std::string& value) {
      return std::ranges::count(choices, value) != 0
                 ? ""
                 : "'" + value + "' is not one of " + joined(choices, ", ");
    });
  }
}

// Returns an option that takes one value and was given several, or null.
const CLI::Option* find_repeated_option(const CLI::App& command) {
  const std::vector<const CLI::Option*> repeated =
      command.get_options([](const CLI::Option* option) {
        return option->get_expected_max() == 1 && option->count() > 1;
      });
  return repeated.empty() ? nullptr : repeated[0];
}

// CLI11 lists extra words backwards, and has its own terms for a repeated option.
std::string reworded(const CLI::App& app, const CLI::App& command, const CLI::ParseError& error) {
  const auto code = static_cast<CLI::ExitCodes>(error.get_exit_code());
  const std::vector<std::string> extra = app.remaining(/*recurse=*/true);
  if (code == CLI::ExitCodes::ExtrasError && !extra.empty()) {
    return fmt::format("there is no {} '{}'", extra[0].starts_with('-') ? "option" : "place for",
                       extra[0]);
  }
  const CLI::Option* repeated = find_repeated_option(command);
  if (code == CLI::ExitCodes::ArgumentMismatch && repeated != nullptr) {
    return repeated->get_name() + " is given more than once";
  }
  return error.what();
}

std::string describe_mistake(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App* chosen = &app;
  std::string name = app.get_name();
  while (!chosen->get_subcommands().empty()) {
    chosen = chosen->get_subcommands()[0];
    name += " " + chosen->get_name();
  }
  std::string problem = reworded(app, *chosen, error);
  if (chosen->get_require_subcommand_min() != 0) {
    const std::vector<std::string> words = app.remaining(/*recurse=*/true);
    problem = words.empty() ? "name a command" : "no command is called '" + words[0] + "'";
  }
  return problem + "; see `" + name + " --help`";
}

Usage family_called(const std::string& name) {
  const std::vector<Usage> all = families();
  return *std::ranges::find(all, name, &Usage::name);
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
  return parser;
}

// Declaring the parameters of all commands would take much of the time that a start takes.
void add_parameters_if_named(CLI::App& parser, const Usage& usage,
                             std::span<const std::string> words) {
  if (std::ranges::count(words, parser.get_name()) == 0) {
    return;
  }
  for (const Parameter& parameter : usage.parameters) {
    add_parameter(parser, parameter);
  }
}

// Returns how many words an option of the command takes up, or 0 if `word` is none.
size_t size_of_option(const Usage& usage, const std::string& word) {
  const std::string name = "," + word.substr(0, word.find('=')) + ",";
  for (const Parameter& each : usage.parameters) {
    if (word.starts_with('-') && ("," + each.names + ",").contains(name)) {
      return std::holds_alternative<bool*>(each.target) || word.contains('=') ? 1 : 2;
    }
  }
  return word == "-h" || word == "--help" ? 1 : 0;
}

// The words for another program are kept from the parser, which would take some for its own.
void set_the_rest_aside(const Usage& usage, std::vector<std::string>& words) {
  const auto rest = std::ranges::find_if(usage.parameters, &Parameter::takes_the_rest);
  if (rest == usage.parameters.end() || words.empty() || words[0] != usage.name) {
    return;
  }
  size_t own = 1;
  while (own < words.size() && size_of_option(usage, words[own]) != 0) {
    own = std::min(words.size(), own + size_of_option(usage, words[own]));
  }
  const auto given = std::span(words).subspan(own);
  std::get<std::vector<std::string>*>(rest->target)->assign(given.begin(), given.end());
  words.resize(own);
}

// The shells' scripts and the build ask for these, so `--help` leaves them out.
bool describe_self(std::span<const Usage> usages, std::span<const std::string> words) {
  if (words.empty() || (words[0] != "--complete" && words[0] != "--manual-page")) {
    return false;
  }
  Output output;
  output.write(words[0] == "--complete" ? complete(usages, words.subspan(1)) : manual_page(usages));
  return true;
}

void run_limn(int argc, char** argv) {
  const std::vector<std::unique_ptr<Command>> commands = make_commands();
  std::vector<Usage> usages;
  std::ranges::transform(commands, std::back_inserter(usages), &Command::usage);
  std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  if (describe_self(usages, words)) {
    return;
  }
  if (!words.empty() && words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  CLI::App app(std::string(limn_summary), "limn");
  app.set_version_flag("--version", "limn " LIMN_VERSION, "Show the version");
  app.set_help_flag("-h,--help", "Show this text");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.require_subcommand(1);
  app.footer("Example:\n  limn symbolize ./server 0x1139\n\n`limn COMMAND --help` tells more.");
  Command* chosen = nullptr;
  for (size_t index = 0; index < commands.size(); ++index) {
    CLI::App& parser = add_command(app, usages[index]);
    parser.callback([&, index] { chosen = commands[index].get(); });
    set_the_rest_aside(usages[index], words);
    add_parameters_if_named(parser, usages[index], words);
  }
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    Output().write(text.str());
    return;
  } catch (const CLI::ParseError& error) {
    throw usage_error(describe_mistake(app, error));
  }
  chosen->run();
}

}  // namespace
}  // namespace limn::cli

int main(int argc, char** argv) {
  return limn::cli::run_program("limn", [&] { limn::cli::run_limn(argc, argv); });
}
