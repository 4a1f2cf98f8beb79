#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

// The flags that load a plugin into a compiler. These throw `Error`.
namespace limn::summary {

struct PluginChoice {
  std::string compiler;  // A path, or a name on PATH.
  bool wants_system_headers = false;
};

using BuildNotice = std::function<void(const std::string& folder)>;

// If the installed plugin is for another version or build of the compiler, one is built for this,
// in the user's cache. `on_building` is told first.
std::vector<std::string> gcc_flags(const PluginChoice& choice, const BuildNotice& on_building);
std::vector<std::string> clang_flags(const PluginChoice& choice, const BuildNotice& on_building);

// Returns Clang's flags, or none if the plugin is not installed or does not fit.
std::vector<std::string> clang_flags_if_possible(const std::string& compiler);

// The Clang that the plugin was built for.
std::string default_clang();

}  // namespace limn::summary
