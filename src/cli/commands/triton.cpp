#include <cstdlib>
#include <filesystem>

#include "base/core/system.h"
#include "base/host/error.h"
#include "base/host/installation.h"
#include "base/host/output.h"
#include "base/host/subprocess.h"
#include "cli/arguments/output_guard.h"
#include "cli/terminal/console.h"
#include "launch/checks/finding.h"

namespace limn::cli {
namespace {

class TritonCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "triton",
        .summary = "Run a Python script's Triton kernels on the CPU, and check them",
        .examples =
            "  limn triton softmax.py --rows 512\n"
            "  limn triton --checks bounds,races -m pytest tests\n"
            "  limn triton --dump run.limnprint softmax.py",
        .parameters = {
            {.names = "SCRIPT",
             .help = "The script, or -m and a module; it goes to python3, with all that follows",
             .target = &words_,
             .takes_the_rest = true},
            {.names = "--checks",
             .value_name = "NAMES",
             .help = "Which checks are made, as for LIMN_CHECKS; all by default",
             .target = &checks_},
            {.names = "--dump",
             .value_name = "FILE",
             .help = "Also save what the kernels print, for `limn print`",
             .target = &dump_path_},
            {.names = "--engine",
             .help = "Show Limn's version and the library that the Python package loads",
             .target = &shows_engine_},
        }};
    guard_.add_to(usage);
    return usage;
  }

  void run() override {
    if (shows_engine_) {
      Output().write(LIMN_VERSION " " + installed_path(Installed::libraries, "limn/triton.so\n"));
      return;
    }
    if (words_.empty()) {
      throw usage_error("name a script; see `limn triton --help`");
    }
    guard_.check(dump_path_, words_);
    prepare_environment();
    words_.insert(words_.begin(), "python3");
    throw Error(become_process(words_));
  }

 private:
  // The folder has Limn's packages alone. The one that they are installed in may be the system's,
  // whose other packages would hide those of a virtual environment.
  void prepare_environment() const {
    std::string packages = installed_path(Installed::libraries, "limn/python");
    if (const char* others = std::getenv("PYTHONPATH"); others != nullptr && *others != '\0') {
      packages.append(":").append(others);
    }
    setenv("PYTHONPATH", packages.c_str(), 1);
    setenv("LIMN_PROGRAM", system::real_path("/proc/self/exe").c_str(), 1);
    setenv("LIMN_TRITON", "1", 1);
    unsetenv("TRITON_BACKENDS_IN_TREE");
    if (!checks_.empty()) {
      setenv("LIMN_CHECKS", checks_.c_str(), 1);
    }
    engine::Checks::from_environment();
    if (!dump_path_.empty()) {
      const Output trial(dump_path_);
      setenv("LIMN_TRITON_DUMP", std::filesystem::absolute(dump_path_).c_str(), 1);
    }
  }

  std::vector<std::string> words_;
  std::string checks_;
  std::string dump_path_;
  bool shows_engine_ = false;
  OutputGuard guard_;
};

}  // namespace

std::unique_ptr<Command> make_triton_command() {
  return std::make_unique<TritonCommand>();
}

}  // namespace limn::cli
