#include "summary/records/plugins.h"

#include "base/host/installation.h"
#include "base/host/stream_input.h"
#include "summary/records/plugin_build.h"

namespace limn::summary {
namespace {

namespace fs = std::filesystem;

fs::path installed_loader(const std::string& kind) {
  return fs::path(installed_path(Installed::libraries, "limn/" + kind)) / loader_name;
}

CommandWords flags_for(const fs::path& loader, const PluginChoice& choice) {
  CommandWords flags = {"-fplugin=" + loader.string()};
  if (choice.wants_system_headers) {
    flags.emplace_back("-fplugin-arg-limn_summary-system-headers");
  }
  return flags;
}

bool loads(const std::string& compiler, const fs::path& loader) {
  return is_there(loader) && try_plugin(compiler, loader).has_succeeded;
}

}  // namespace

std::vector<std::string> gcc_flags(const PluginChoice& choice, const BuildNotice& on_building) {
  if (const fs::path installed = installed_loader("gcc"); loads(choice.compiler, installed)) {
    return flags_for(installed, choice);
  }
  return flags_for(cached_loader(examine_gcc(choice.compiler), on_building), choice);
}

std::vector<std::string> clang_flags(const PluginChoice& choice, const BuildNotice& on_building) {
  if (const fs::path installed = installed_loader("clang"); loads(choice.compiler, installed)) {
    return flags_for(installed, choice);
  }
  return flags_for(cached_loader(examine_clang(choice.compiler), on_building), choice);
}

std::vector<std::string> clang_flags_if_possible(const std::string& compiler) {
  const fs::path installed = installed_loader("clang");
  // To try it takes as long as to compile a small kernel.
  const bool fits = is_there(installed) && (compiler == with_llvm_version("/usr/bin/clang-{0}") ||
                                            try_plugin(compiler, installed).has_succeeded);
  return fits ? flags_for(installed, {}) : CommandWords();
}

std::string default_clang() {
  const std::string own = with_llvm_version("clang-{0}");
  return run_process({own, "--version"}, "") ? own : "clang";
}

}  // namespace limn::summary
