#include "base/host/output.h"
#include "cli/arguments/layout_input.h"
#include "cli/command.h"
#include "cli/terminal/client.h"
#include "rundir/directory.h"

namespace limn::cli {
namespace {

class BuildCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{.name = "build",
                .summary = "Compile a layout of tiles into a run directory",
                .examples =
                    "  limn build heat.toml -o out\n"
                    "  limn build heat.toml -o out --set STEPS=100 --flag=-O0",
                .parameters = {{.names = "LAYOUT",
                                .help = "A TOML file that places kernels on a grid",
                                .target = &path_,
                                .is_required = true},
                               {.names = "--json",
                                .help = "Also write the directory's manifest to standard output",
                                .target = &is_json_}}};
    input_.add_to(usage);
    return usage;
  }

  void run() override {
    std::unique_ptr<rundir::Update> update =
        input_.build(path_, LayoutInput::Need::fresh_build).update;
    const rundir::Manifest manifest = *update->earlier();
    wait_for_client();
    update.reset();
    if (is_json_) {
      Output().write(rundir::manifest_json(manifest));
    }
  }

 private:
  std::string path_;
  bool is_json_ = false;
  LayoutInput input_;
};

}  // namespace

std::unique_ptr<Command> make_build_command() {
  return std::make_unique<BuildCommand>();
}

}  // namespace limn::cli
