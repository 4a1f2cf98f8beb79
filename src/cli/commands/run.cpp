#include <filesystem>

#include "base/host/installation.h"
#include "base/host/subprocess.h"
#include "cli/arguments/layout_input.h"
#include "cli/arguments/run_request.h"
#include "cli/arguments/value_input.h"

namespace limn::cli {
namespace {

class RunCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "run",
        .summary = "Run a layout of tiles, building it first if needed",
        .examples =
            "  limn run heat.toml -o out --set STEPS=100\n"
            "  limn run heat.toml -o out --input 'field[y*n0,x*n1]=plate.npy'\n"
            "  limn run out --time-limit 5 --fold",
        .parameters = {
            {.names = "LAYOUT|DIR",
             .help = "A layout, or a run directory that is run as it is; with -o, a copy of it",
             .target = &path_,
             .is_required = true},
            {.names = "--time-limit",
             .value_name = "SECONDS",
             .help = "Stop after this long; 30 by default, and 0 for never",
             .target = &request_.time_limit},
            {.names = "--instruction-limit",
             .value_name = "COUNT",
             .help = "Stop each tile after this many instructions",
             .target = &request_.instruction_limit},
            {.names = "--trace",
             .help = "Record every instruction, for `limn trace`",
             .target = &request_.traces},
            {.names = "--trace-tile",
             .value_name = "X,Y",
             .help = "Record only this tile, or a rectangle such as 0-3,1-2; may be repeated",
             .target = &request_.traced_tiles},
            {.names = "--trace-function",
             .value_name = "NAME",
             .help = "Record only this function, with what is inlined into it; may be repeated",
             .target = &request_.traced_functions},
            {.names = "--json",
             .help = "Write one JSON object for each print, and one for the report",
             .target = &request_.is_json},
            {.names = "--fold",
             .help = "Show tiles that printed the same only once",
             .target = &request_.folds},
            {.names = "--full", .help = "Show all of large tensors", .target = &request_.is_full},
        }};
    input_.add_to(usage);
    values_.add_to(usage);
    return usage;
  }

  void run() override {
    request_.check_usage();
    values_.open();
    const auto [update, earlier] = prepare_directory();
    values_.stage(*update, earlier);
    request_.directory = update->path();
    request_.lock = update->hand_over();
    Interruption::throw_if_requested();
    std::vector<std::string> words = request_.to_words();
    words.insert(words.begin(), installed_path(Installed::libraries, "limn/limn-sim"));
    refuse_missing_part(become_process(words), "libunicorn-dev");
  }

 private:
  // The directory stays locked from here to the end of the run, so that no other command's build
  // can come between.
  LayoutInput::Built prepare_directory() const {
    using enum LayoutInput::Need;
    if (std::error_code error; !std::filesystem::is_directory(path_, error)) {
      return input_.build(path_, values_.resets() ? current_code : current_build);
    }
    return input_.take_built(path_);
  }

  std::string path_;
  RunRequest request_;
  LayoutInput input_;
  ValueInput values_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() {
  return std::make_unique<RunCommand>();
}

}  // namespace limn::cli
