#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/host/subprocess.h"

// Asks a compiler what it is, and what it takes to build a plugin for it. These throw `Error`.
namespace limn::summary {

using CommandWords = std::vector<std::string>;

inline CommandWords operator+(CommandWords words, const CommandWords& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

// The compilers of one kind that the plugin's sources are written for.
struct CompilerFamily {
  std::string_view name;
  std::string_view folder;  // It names the sources' folder, and the plugin's.
  int oldest = 0;
  int newest = 0;
};

// A compiler that is to load a plugin, and what building one for it takes.
struct PluginHost {
  CompilerFamily family;
  std::string compiler;
  int version = 0;
  std::string identity;  // It differs between any two builds of compilers.
  CommandWords flags;
  bool has_loaded_runtime = false;  // Whether its process has the shared C++ runtime in any case.
  std::vector<CommandWords> builders;  // These C++ compilers are tried in turn.
};

// They refuse a compiler that is of another kind, is too old, or lacks its headers for plugins.
PluginHost examine_gcc(const std::string& compiler);
PluginHost examine_clang(const std::string& compiler);

// Returns a clause for a message, such as `the plugin is for GCC 11 to 16`.
std::string versions_of(const CompilerFamily& family);

// Has the compiler load the plugin, with an empty source.
Finished try_plugin(const std::string& compiler, const std::filesystem::path& loader);

Finished run_tool(const CommandWords& words);
std::string first_line(std::string_view text);

}  // namespace limn::summary
