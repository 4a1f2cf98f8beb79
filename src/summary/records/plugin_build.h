#pragma once

#include "summary/records/plugin_host.h"
#include "summary/records/plugins.h"

namespace limn::summary {

// GCC takes a plugin's arguments by the name of its file.
constexpr std::string_view loader_name = "limn_summary.so";

// Builds the plugin from its installed sources unless the user's cache has it, and returns its
// loader. Throws `Error`.
std::filesystem::path cached_loader(PluginHost host, const BuildNotice& on_building);

}  // namespace limn::summary
