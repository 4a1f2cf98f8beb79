#include <string_view>

#include "shared/host.h"

// clang-format off
#include <gcc-plugin.h>
#include <plugin-version.h>
// clang-format on

namespace {

std::string own_compiler() {
  return std::string("GCC ") + gcc_version.basever;
}

// Clang would load it and call nothing.
[[gnu::constructor]] void refuse_clang() {
  const std::string clang = limn::summary::clang_version_of_host();
  if (!clang.empty()) {
    limn::summary::refuse_host(own_compiler(), clang);
  }
}

// Returns the options of `configure` that name no folder. conda and Spack rewrite the others when
// they move a compiler, and not alike in its headers and in its programs.
std::string without_folders(std::string_view configuration) {
  std::string kept;
  while (!configuration.empty()) {
    const std::string_view option = configuration.substr(0, configuration.find(" --", 1));
    if (option.find('/') == std::string_view::npos) {
      kept += option;
    }
    configuration.remove_prefix(option.size());
  }
  return kept;
}

// A link runs the compilers of accelerators too, with the same flags.
bool is_link_time_compiler() {
  return std::string(program_invocation_short_name) == "lto1";
}

}  // namespace

#pragma GCC visibility push(default)

// Limn's licence, MIT, is.
int plugin_is_GPL_compatible;  // NOLINT(readability-identifier-naming)

int plugin_init(plugin_name_args* plugin_info, plugin_gcc_version* version) {
  if (is_link_time_compiler()) {
    return 0;
  }
  if (std::string(version->basever) != gcc_version.basever) {
    limn::summary::refuse_host(own_compiler(), std::string("GCC ") + version->basever);
  }
  if (without_folders(version->configuration_arguments) !=
      without_folders(gcc_version.configuration_arguments)) {
    limn::summary::refuse_host(own_compiler(), "another build of it, or for another processor");
  }
  void* plugin = limn::summary::load_beside(reinterpret_cast<void*>(own_compiler), "summarizer.so");
  return reinterpret_cast<int (*)(plugin_name_args*)>(dlsym(plugin, "limn_start_plugin"))(
      plugin_info);
}

#pragma GCC visibility pop
