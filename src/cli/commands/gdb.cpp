#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "base/core/system.h"
#include "base/host/installation.h"
#include "base/host/subprocess.h"
#include "base/host/text.h"
#include "base/json/writer.h"
#include "cli/arguments/timeline_input.h"
#include "cli/terminal/console.h"
#include "gdb/description.h"

namespace limn::cli {
namespace {

// What gdb is started with.
struct GdbStart {
  std::string program;
  std::vector<std::string> settings;  // The arguments that make it ready to connect.
  std::string elf;                    // It is empty if the trace has none.
  std::string target;
};

// Debian's `gdb` knows only its own processor, and that of most other systems knows all.
std::string find_gdb(std::string_view architecture) {
  if (run_process({"gdb-multiarch", "--version"}, "")) {
    return "gdb-multiarch";
  }
  const auto trial = run_process(
      {"gdb", "-nx", "-batch", "-ex", fmt::format("set architecture {}", architecture)}, "");
  if (trial && trial->has_succeeded) {
    return "gdb";
  }
  throw Error(fmt::format(
      "{}; on Debian and Ubuntu, install the package gdb-multiarch",
      trial ? fmt::format("this gdb does not know {}", architecture) : "there is no gdb on PATH"));
}

// gdb would step into a library's code for which it has lines and no source.
std::set<std::string> list_library_files(query::Run& run) {
  std::set<std::string> own;
  std::set<std::string> files;
  for (const trace::Site& site : run.catalog().sites()) {
    if (!site.place->frames.empty()) {
      (run.user_code().is_library(site) ? files : own).emplace(site.place->frames.back().file);
    }
  }
  std::erase_if(files, [&](const std::string& file) {
    return file.empty() || own.contains(file) || shell_word(file) != file;
  });
  return files;
}

// gdb polls the stub's standard error once for each byte that it reads, and reads the list of
// threads at every stop. So where that is long, the stub gets this program's own standard error.
std::string redirect_messages(const query::Timeline& timeline) {
  constexpr size_t most_polled_threads = 1024;
  constexpr int last_for_a_shell = 9;
  const int copy = timeline.tiles().size() > most_polled_threads ? dup(STDERR_FILENO) : -1;
  return copy >= 0 && copy <= last_for_a_shell ? fmt::format(" 2>&{}", copy) : "";
}

class GdbCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "gdb",
        .summary = "Debug a trace in gdb, forwards and backwards",
        .examples =
            "  limn gdb out --tile 2,3\n"
            "  limn gdb out -- -ex 'break gemm' -ex continue\n"
            "  limn gdb out --launch-json > .vscode/launch.json",
        .parameters = {
            {.names = "GDB_ARGS", .help = "Arguments for gdb, after --", .target = &arguments_},
            {.names = "--gdb",
             .value_name = "PROGRAM",
             .help = "This gdb, and not gdb-multiarch or gdb",
             .target = &program_},
            {.names = "--launch-json",
             .help = "Write a launch.json for VS Code, and start nothing",
             .target = &writes_json_},
        }};
    input_.add_to(usage);
    return usage;
  }

  void run() override {
    query::Timeline& timeline = input_.open();
    const GdbStart start = prepare(timeline);
    if (writes_json_) {
      Output().write(launch_json(start));
      return;
    }
    std::vector<std::string> words = {start.program, "-q"};
    words.insert(words.end(), start.settings.begin(), start.settings.end());
    if (!start.elf.empty()) {
      words.push_back("--se=" + start.elf);
    }
    words.insert(words.end(),
                 {"-ex", "target remote " + start.target + redirect_messages(timeline)});
    words.insert(words.end(), arguments_.begin(), arguments_.end());
    throw Error(become_process(words));
  }

 private:
  GdbStart prepare(query::Timeline& timeline) const {
    const rundir::Directory& directory = timeline.session().directory();
    const arch::GdbTarget target = gdb::target_of(timeline.session().run());
    const std::string path = std::filesystem::absolute(input_.path());
    if (path.contains('\n')) {
      throw Error(path, "gdb cannot be given a path that has a line break");
    }
    GdbStart start{.program = program_.empty() ? find_gdb(target.architecture) : program_,
                   .settings = {"-ix", installed_path(Installed::data, "limn/limn.gdb")},
                   .target = fmt::format("| exec {} gdbserver {}",
                                         shell_word(system::real_path("/proc/self/exe").c_str()),
                                         shell_word(path))};
    for (const std::string& option : input_.options()) {
      start.target += " " + shell_word(option);
    }
    for (const std::string& file : list_library_files(timeline.session().run())) {
      start.settings.insert(start.settings.end(), {"-iex", "limn-skip -file " + file});
    }
    const rundir::Grid& grid = directory.grid();
    const uint16_t kernel = grid.kernel_on(grid.index_of(timeline.tile().x, timeline.tile().y));
    if (kernel != rundir::Grid::no_kernel) {
      start.elf =
          std::filesystem::absolute(directory.path_of(directory.manifest().kernels[kernel].elf));
    }
    return start;
  }

  // The keys are those of the extension Native Debug, which has buttons for going back.
  std::string launch_json(const GdbStart& start) const {
    std::vector<std::string> arguments = start.settings;
    arguments.insert(arguments.end(), arguments_.begin(), arguments_.end());
    const auto quoted = [](std::string_view text) {
      std::string out;
      JsonWriter(out).string(text);
      return out;
    };
    std::ranges::transform(arguments, arguments.begin(), quoted);
    return fmt::format(R"({{
  "version": "0.2.0",
  "configurations": [
    {{
      "name": "Limn's trace",
      "type": "gdb",
      "request": "attach",
      "cwd": "${{workspaceFolder}}",
      "gdbpath": {},
      "debugger_args": [{}],
      "executable": {},
      "remote": true,
      "target": {},
      "stopAtConnect": true
    }}
  ]
}}
)",
                       quoted(start.program), joined(arguments, ", "), quoted(start.elf),
                       quoted(start.target));
  }

  TimelineInput input_;
  std::vector<std::string> arguments_;
  std::string program_;
  bool writes_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_gdb_command() {
  return std::make_unique<GdbCommand>();
}

}  // namespace limn::cli
