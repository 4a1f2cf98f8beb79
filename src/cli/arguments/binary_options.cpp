#include "cli/arguments/binary_options.h"

#include <unistd.h>

#include "cli/terminal/console.h"

namespace limn::cli {

symbolize::BinaryOptions console_binary_options() {
  symbolize::BinaryOptions options{.shows_downloads = isatty(STDERR_FILENO) == 1};
  options.session.on_report = [](Severity severity, const std::string& message) {
    (severity == Severity::error ? print_error : print_warning)(message);
  };
  return options;
}

void add_debug_file_options(Usage& usage, symbolize::BinaryOptions& options) {
  usage.parameters.push_back({.names = "--debug-dir",
                              .value_name = "DIR",
                              .help = "Also look for debug files here, before /usr/lib/debug",
                              .target = &options.session.debug_folders});
  usage.parameters.push_back({.names = "--dwp",
                              .value_name = "FILE",
                              .help = "The DWARF package, if it is not FILE.dwp",
                              .target = &options.session.package_path});
}

void add_binary_options(Usage& usage, symbolize::BinaryOptions& options) {
  add_debug_file_options(usage, options);
  usage.parameters.push_back(
      {.names = "--gpu",
       .value_name = "ARCH",
       .help = "In a CUDA program, only the code for this GPU, such as sm_90",
       .target = &options.session.choice.gpu_arch});
  usage.parameters.push_back({.names = "--host",
                              .help = "In a CUDA program, only the host's code",
                              .target = &options.session.choice.is_host_only});
}

void check_binary_options(const symbolize::BinaryOptions& options) {
  if (options.session.choice.is_host_only && !options.session.choice.gpu_arch.empty()) {
    throw usage_error("--host and --gpu exclude each other");
  }
}

}  // namespace limn::cli
