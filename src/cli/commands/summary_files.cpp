// `limn summary flags` and `limn summary extract`.

#include <filesystem>

#include "base/host/error.h"
#include "base/host/text.h"
#include "cli/arguments/output_guard.h"
#include "cli/arguments/summary_input.h"
#include "cli/terminal/console.h"
#include "summary/json_format.h"
#include "summary/records/plugins.h"

namespace limn::cli {
namespace {

class FlagsCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "summary flags",
            .summary = "Print the compiler flags that turn summaries on",
            .examples =
                "  make CFLAGS=\"-O2 $(limn summary flags gcc)\"\n"
                "  gfortran-11 $(limn summary flags gcc --compiler gfortran-11) -c solver.f90",
            .parameters = {
                {.names = "KIND",
                 .help = "gcc, which is also for g++ and gfortran, or clang",
                 .target = &kind_,
                 .is_required = true,
                 .choices = {"gcc", "clang"}},
                {.names = "--compiler",
                 .value_name = "PATH",
                 .help = "The compiler that is to load the plugin; gcc or clang by default",
                 .target = &choice_.compiler},
                {.names = "--system-headers",
                 .help = "Summarize the functions of system headers too",
                 .target = &choice_.wants_system_headers},
                {.names = "--json", .help = "Write one JSON object", .target = &is_json_},
            }};
  }

  void run() override {
    if (choice_.compiler.empty()) {
      choice_.compiler = kind_ == "gcc" ? "gcc" : summary::default_clang();
    }
    const auto note_building = [&](const std::string& folder) {
      print_status("building the plugin for " + choice_.compiler + " in " + folder);
    };
    const std::vector<std::string> flags = kind_ == "gcc"
                                               ? summary::gcc_flags(choice_, note_building)
                                               : summary::clang_flags(choice_, note_building);
    std::string text;
    if (is_json_) {
      JsonWriter json(text);
      json.begin_object().key("flags").begin_array();
      for (const std::string& flag : flags) {
        json.string(flag);
      }
      json.end_array().end_object();
    } else {
      text = joined(flags, " ");
      if (flags[0].contains(' ')) {
        print_warning("the plugin's path has a blank, so a shell needs its flag in quotes");
      }
    }
    Output().write(text + '\n');
  }

 private:
  std::string kind_;
  summary::PluginChoice choice_;
  bool is_json_ = false;
};

class ExtractCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "summary extract",
        .summary = "Merge the summaries in binaries, and write them as JSON",
        .examples =
            "  limn summary extract app -o summary.json\n  limn summary extract app libsolver.so",
        .parameters = {
            {.names = "FILE",
             .help = "Executables, shared libraries, archives, objects or run directories",
             .target = &paths_,
             .is_required = true},
            {.names = "-o,--output",
             .value_name = "OUT",
             .help = "Write here, not to standard output",
             .target = &output_},
            {.names = "--json",
             .help = "No effect: the output is always JSON",
             .target = &is_json_},
        }};
    guard_.add_to(usage);
    return usage;
  }

  void run() override {
    guard_.check(output_, paths_);
    const std::unique_ptr<query::Summary> known = query::Summary::merge(paths_);
    warn_of_omissions(*known);
    Output output(output_);
    summary::write_json(known->program(), output);
    output.commit();
  }

 private:
  std::vector<std::string> paths_;
  std::string output_;
  OutputGuard guard_;
  bool is_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_summary_flags_command() {
  return std::make_unique<FlagsCommand>();
}

std::unique_ptr<Command> make_summary_extract_command() {
  return std::make_unique<ExtractCommand>();
}

}  // namespace limn::cli
