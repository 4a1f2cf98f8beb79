#include "summary/records/plugin_host.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <charconv>

#include "base/host/error.h"
#include "base/host/stream_input.h"

namespace limn::summary {
namespace {

namespace fs = std::filesystem;

constexpr CompilerFamily gcc_family = {"GCC", "gcc", 11, 16};
constexpr CompilerFamily clang_family = {"Clang", "clang", 19, 22};

// Returns what follows `start` in the text, up to one of `ends`; empty if `start` is not there.
std::string text_after(std::string_view text, std::string_view start, std::string_view ends) {
  const size_t at = text.find(start);
  text.remove_prefix(at == std::string_view::npos ? text.size() : at + start.size());
  return std::string(text.substr(0, text.find_first_of(ends)));
}

int leading_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

void refuse_if_too_old(const PluginHost& host) {
  if (host.version < host.family.oldest) {
    throw Error(host.compiler, fmt::format("is {} {}, but {}", host.family.name, host.version,
                                           versions_of(host.family)));
  }
}

bool is_this_machine(std::string_view target) {
  utsname machine{};
  uname(&machine);
  const std::string_view processor = machine.machine;
  return target.contains("-linux") &&
         target.starts_with(processor == "ppc64le" ? "powerpc64le" : processor);
}

// GCC's headers include GMP's. conda has that beside the compiler, and Spack where it told
// `configure`.
CommandWords flags_to_find_gmp(const fs::path& plugin_folder, std::string_view description) {
  // The folder is PREFIX/lib/gcc/TARGET/VERSION/plugin.
  CommandWords flags = {"-idirafter", plugin_folder / "../../../../../include"};
  for (const auto& [option, suffix] :
       {std::pair("--with-gmp-include=", ""), {"--with-gmp=", "/include"}}) {
    if (const std::string folder = text_after(description, option, " \n"); !folder.empty()) {
      flags = flags + CommandWords{"-idirafter", folder + suffix};
    }
  }
  return flags;
}

}  // namespace

PluginHost examine_gcc(const std::string& compiler) {
  if (const std::string version = run_tool({compiler, "--version"}).output;
      !version.contains("Free Software Foundation")) {
    throw Error(version.contains("clang") ? error_code::clang_for_gcc : ErrorCode(), compiler,
                "is not GCC");
  }
  PluginHost host{.family = gcc_family, .compiler = compiler};
  host.version = leading_number(run_tool({compiler, "-dumpversion"}).output);
  refuse_if_too_old(host);
  const fs::path folder = first_line(run_tool({compiler, "-print-file-name=plugin"}).output);
  const fs::path headers = folder / "include";
  if (!is_there(headers / "plugin-version.h")) {
    throw Error(compiler, fmt::format("its headers for plugins are missing; install "
                                      "gcc-{}-plugin-dev on Debian, or gcc-plugin-devel on Red Hat",
                                      host.version));
  }
  Arena arena;
  for (const char* name : {"plugin-version.h", "configargs.h"}) {
    host.identity += as_text(map_input(arena, headers / name));
  }
  // A wrapper such as `mpif90` would add its own libraries to the plugin, and names the driver.
  const std::string description = run_tool({compiler, "-###"}).errors;
  const std::string driver = text_after(description, "COLLECT_GCC=", "\n");
  host.flags =
      CommandWords{"-std=gnu++17", "-isystem", headers} + flags_to_find_gmp(folder, description);
  if (is_this_machine(run_tool({compiler, "-dumpmachine"}).output)) {
    // Any of GCC's drivers compiles C++, but gfortran would link its own runtime.
    const fs::path own = driver.empty() ? compiler : driver;
    std::string name = own.filename();
    if (const size_t at = name.rfind("gfortran"); at != std::string::npos) {
      name.replace(at, std::string_view("gfortran").size(), "gcc");
    }
    host.builders.push_back({own.parent_path() / name});
  }
  host.builders.push_back({"g++"});
  return host;
}

PluginHost examine_clang(const std::string& compiler) {
  PluginHost host{.family = clang_family, .compiler = compiler, .has_loaded_runtime = true};
  const std::string description = run_tool({compiler, "--version"}).output;
  host.identity = first_line(description);
  host.version = leading_number(text_after(host.identity, "clang version ", "."));
  if (host.version == 0) {
    throw Error(compiler, fmt::format("is {}, but {}", host.identity, versions_of(host.family)));
  }
  refuse_if_too_old(host);
  // The folder is PREFIX/lib/clang/VERSION.
  const fs::path resources = first_line(run_tool({compiler, "-print-resource-dir"}).output);
  const fs::path headers = (resources / "../../../include").lexically_normal();
  for (const char* name : {"clang/AST/ASTConsumer.h", "llvm/Config/llvm-config.h"}) {
    if (!is_there(headers / name)) {
      throw Error(compiler,
                  fmt::format("its headers for plugins are missing: there is no {0}; install "
                              "libclang-{1}-dev and llvm-{1}-dev on Debian, or clangdev with conda",
                              (headers / name).string(), host.version));
    }
  }
  host.identity += headers;
  host.flags = {"-std=c++20", "-DNDEBUG", "-isystem", headers};
  if (is_this_machine(run_tool({compiler, "-dumpmachine"}).output)) {
    host.builders.push_back({compiler, "--driver-mode=g++"});
  }
  host.builders.push_back({"g++"});
  return host;
}

std::string versions_of(const CompilerFamily& family) {
  return fmt::format("the plugin is for {} {} to {}", family.name, family.oldest, family.newest);
}

Finished try_plugin(const std::string& compiler, const fs::path& loader) {
  const bool is_fortran = fs::path(compiler).filename().string().contains("fortran");
  return run_tool({compiler, "-fplugin=" + loader.string(), "-fsyntax-only", "-w", "-x",
                   is_fortran ? "f95" : "c", "/dev/null"});
}

Finished run_tool(const CommandWords& words) {
  auto finished = run_process(words, "");
  if (!finished) {
    throw Error(finished.error());
  }
  return std::move(*finished);
}

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

}  // namespace limn::summary
