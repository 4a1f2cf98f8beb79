#include "summary/records/plugins.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/host/error.h"
#include "base/host/installation.h"
#include "base/host/parallel.h"
#include "base/host/stream_input.h"
#include "base/host/subprocess.h"
#include "base/host/text.h"
#include "summary/records/record_fields.h"

namespace limn::summary {
namespace {

namespace fs = std::filesystem;
using CommandWords = std::vector<std::string>;

// GCC takes a plugin's arguments by the name of its file.
constexpr std::string_view loader_name = "limn_summary.so";

Finished run(const CommandWords& words) {
  auto finished = run_process(words, "");
  if (!finished) {
    throw Error(finished.error());
  }
  return std::move(*finished);
}

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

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

Finished try_plugin(const std::string& compiler, const fs::path& loader) {
  const bool is_fortran = fs::path(compiler).filename().string().contains("fortran");
  return run({compiler, "-fplugin=" + loader.string(), "-fsyntax-only", "-w", "-x",
              is_fortran ? "f95" : "c", "/dev/null"});
}

fs::path cache_folder() {
  for (const auto& [variable, folder] :
       {std::pair("XDG_CACHE_HOME", "limn"), {"HOME", ".cache/limn"}}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value == '/') {
      return fs::path(value) / folder;
    }
  }
  throw Error("there is nowhere to build a plugin; set XDG_CACHE_HOME or HOME");
}

std::vector<fs::path> files_within(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, error)) {
    if (entry.is_regular_file(error)) {
      files.push_back(entry.path());
    }
  }
  if (files.empty()) {
    throw Error(fmt::format("a part of Limn is missing: {}", folder.string()));
  }
  std::ranges::sort(files);
  return files;
}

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

CommandWords operator+(CommandWords words, const CommandWords& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

// The compilers of one kind that the plugin's sources are written for.
struct Family {
  std::string_view name;
  std::string_view folder;  // It names the sources' folder, and the plugin's.
  int oldest = 0;
  int newest = 0;
};

constexpr Family gcc_family = {"GCC", "gcc", 11, 16};
constexpr Family clang_family = {"Clang", "clang", 19, 22};

std::string versions_of(const Family& family) {
  return fmt::format("the plugin is for {} {} to {}", family.name, family.oldest, family.newest);
}

// A compiler that is to load a plugin, and what building one for it takes.
struct PluginHost {
  Family family;
  std::string compiler;
  int version = 0;
  std::string identity;  // It differs between any two builds of compilers.
  CommandWords flags;
  bool has_loaded_runtime = false;  // Whether its process has the shared C++ runtime in any case.
  std::vector<CommandWords> builders;  // These C++ compilers are tried in turn.
};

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

PluginHost examine_gcc(const std::string& compiler) {
  if (const std::string version = run({compiler, "--version"}).output;
      !version.contains("Free Software Foundation")) {
    throw Error(version.contains("clang") ? error_code::clang_for_gcc : ErrorCode(), compiler,
                "is not GCC");
  }
  PluginHost host{.family = gcc_family, .compiler = compiler};
  host.version = leading_number(run({compiler, "-dumpversion"}).output);
  refuse_if_too_old(host);
  const fs::path folder = first_line(run({compiler, "-print-file-name=plugin"}).output);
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
  const std::string description = run({compiler, "-###"}).errors;
  const std::string driver = text_after(description, "COLLECT_GCC=", "\n");
  host.flags =
      CommandWords{"-std=gnu++17", "-isystem", headers} + flags_to_find_gmp(folder, description);
  if (is_this_machine(run({compiler, "-dumpmachine"}).output)) {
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
  const std::string description = run({compiler, "--version"}).output;
  host.identity = first_line(description);
  host.version = leading_number(text_after(host.identity, "clang version ", "."));
  if (host.version == 0) {
    throw Error(compiler, fmt::format("is {}, but {}", host.identity, versions_of(host.family)));
  }
  refuse_if_too_old(host);
  // The folder is PREFIX/lib/clang/VERSION.
  const fs::path resources = first_line(run({compiler, "-print-resource-dir"}).output);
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
  if (is_this_machine(run({compiler, "-dumpmachine"}).output)) {
    host.builders.push_back({compiler, "--driver-mode=g++"});
  }
  host.builders.push_back({"g++"});
  return host;
}

// While it lives, other processes wait to build in the same folder. On a file system that has no
// locks they build too, which only takes longer.
class BuildLock {
 public:
  explicit BuildLock(const fs::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (descriptor_ >= 0) {
      flock(descriptor_, LOCK_EX);
    }
  }
  BuildLock(const BuildLock&) = delete;
  BuildLock& operator=(const BuildLock&) = delete;
  ~BuildLock() {
    if (descriptor_ >= 0) {
      close(descriptor_);
    }
  }

 private:
  int descriptor_;
};

void make_cache_folder(const fs::path& folder) {
  std::error_code error;
  if (fs::create_directories(folder, error); error) {
    throw Error(folder.string(), error.message());
  }
}

class PluginBuild {
 public:
  explicit PluginBuild(PluginHost host) : host_(std::move(host)) {
    Arena arena;
    std::string all = host_.identity;
    for (const fs::path& file : files_within(sources_)) {
      all += as_text(map_input(arena, file));
    }
    folder_ = cache_folder() / fmt::format("{}-{}-{}", host_.family.folder, host_.version,
                                           to_hex(checksum_of(all)).substr(2));
  }

  // Builds the plugin unless the cache has it, and returns its loader.
  fs::path loader(const BuildNotice& on_building) const {
    if (!is_there(folder_)) {
      make_cache_folder(folder_.parent_path());
      const BuildLock lock(folder_.parent_path());
      if (!is_there(folder_)) {
        on_building(folder_);
        build();
      }
    }
    if (const Finished trial = try_plugin(host_.compiler, folder_ / loader_name);
        !trial.has_succeeded) {
      throw Error(host_.compiler,
                  fmt::format("does not load the plugin: {}", first_line(trial.errors)));
    }
    return folder_ / loader_name;
  }

 private:
  // The folder appears whole, even if several builds ask at once.
  void build() const {
    const fs::path staging = fmt::format("{}.{}", folder_.string(), getpid());
    make_cache_folder(staging);
    std::error_code error;
    try {
      build_summarizer(build_loader(staging), staging);
      fs::rename(staging, folder_, error);
    } catch (const Error&) {
      fs::remove_all(staging, error);
      throw;
    }
    fs::remove_all(staging, error);
  }

  std::string explain(std::string_view errors) const {
    if (errors.contains("gmp.h")) {
      return "its headers for plugins need gmp.h, which is missing; install libgmp-dev on Debian, "
             "gmp-devel on Red Hat, or gmp with conda";
    }
    const size_t start = errors.rfind('\n', errors.find("error")) + 1;
    std::string cause = "the plugin does not build for it: " + first_line(errors.substr(start));
    return host_.version > host_.family.newest ? cause + "; " + versions_of(host_.family) : cause;
  }

  void compile(const CommandWords& builder, const CommandWords& more) const {
    const CommandWords always = {"-O1", "-fPIC", "-fno-rtti", "-fvisibility=hidden",
                                 "-w",  "-I",    sources_};
    if (const Finished finished = run(builder + always + host_.flags + more);
        !finished.has_succeeded) {
      throw Error(host_.compiler, explain(finished.errors));
    }
  }

  static std::optional<fs::path> find_library(const CommandWords& builder,
                                              const std::string& name) {
    const fs::path path =
        first_line(run(builder + CommandWords{"-print-file-name=" + name}).output);
    std::error_code error;
    const fs::path found = fs::canonical(path, error);
    return path.is_absolute() && !error ? std::optional(found) : std::nullopt;
  }

  // The system's C++ runtime may be too old for what the builder makes, so the plugin gets the
  // builder's own. A copy within the plugin is the quicker to load.
  CommandWords runtime_flags(const CommandWords& builder) const {
    if (const auto archive = find_library(builder, "libstdc++.a");
        archive && !host_.has_loaded_runtime) {
      return {*archive, "-static-libstdc++", "-static-libgcc",
              "-Wl,--exclude-libs,ALL,--gc-sections,-Bsymbolic"};
    }
    if (const auto shared = find_library(builder, "libstdc++.so")) {
      return {"-lstdc++", "-Xlinker", "-rpath", "-Xlinker", shared->parent_path()};
    }
    return {"-lstdc++"};
  }

  void link(const CommandWords& builder, const CommandWords& inputs, const fs::path& output) const {
    compile(builder,
            inputs + runtime_flags(builder) + CommandWords{"-shared", "-lm", "-ldl", "-o", output});
  }

  // Returns the first of the C++ compilers that can build it.
  CommandWords build_loader(const fs::path& staging) const {
    std::vector<Error> errors;
    for (const CommandWords& builder : host_.builders) {
      const auto probe = run_process(
          builder + CommandWords{"-fsyntax-only", "-x", "c++", "-include", "string", "/dev/null"},
          "");
      if (!probe || !probe->has_succeeded) {
        continue;
      }
      try {
        link(builder, {loader_source()}, staging / loader_name);
        return builder;
      } catch (const Error& error) {
        errors.push_back(error);
      }
    }
    if (errors.empty()) {
      throw Error(host_.compiler,
                  "its plugin must be built, and neither it nor a g++ on PATH compiles C++ for "
                  "this machine; install g++, or gxx with conda");
    }
    throw Error(errors.front());
  }

  // Parsing the compiler's headers takes most of the time, so each core takes one batch of files.
  std::vector<CommandWords> batches() const {
    std::vector<CommandWords> batches(worker_count() + 1);
    size_t count = 0;
    for (const fs::path& file : files_within(sources_ / host_.family.folder)) {
      if (file.extension() == ".cpp" && file != loader_source()) {
        CommandWords& batch = batches[count++ % worker_count()];
        batch = batch + CommandWords{"-include", file};
      }
    }
    for (const fs::path& file : files_within(sources_ / "shared")) {
      if (file.extension() == ".cpp") {
        batches.back() = batches.back() + CommandWords{"-include", file};
      }
    }
    std::erase(batches, CommandWords());
    return batches;
  }

  void build_summarizer(const CommandWords& builder, const fs::path& staging) const {
    const std::vector<CommandWords> parts = batches();
    CommandWords objects(parts.size());
    run_in_parallel(parts.size(), [&](size_t index, size_t /*worker*/) {
      objects[index] = staging / fmt::format("{}.o", index);
      compile(builder,
              parts[index] + CommandWords{"-c", "-x", "c++", "/dev/null", "-o", objects[index]});
    });
    link(builder, objects, staging / "summarizer.so");
    for (std::error_code error; const std::string& object : objects) {
      fs::remove(object, error);
    }
  }

  fs::path loader_source() const { return sources_ / host_.family.folder / "loader.cpp"; }

  PluginHost host_;
  fs::path sources_ = installed_path(Installed::data, "limn/plugin-sources");
  fs::path folder_;
};

bool loads(const std::string& compiler, const fs::path& loader) {
  return is_there(loader) && try_plugin(compiler, loader).has_succeeded;
}

}  // namespace

std::vector<std::string> gcc_flags(const PluginChoice& choice, const BuildNotice& on_building) {
  if (const fs::path installed = installed_loader("gcc"); loads(choice.compiler, installed)) {
    return flags_for(installed, choice);
  }
  return flags_for(PluginBuild(examine_gcc(choice.compiler)).loader(on_building), choice);
}

std::vector<std::string> clang_flags(const PluginChoice& choice, const BuildNotice& on_building) {
  if (const fs::path installed = installed_loader("clang"); loads(choice.compiler, installed)) {
    return flags_for(installed, choice);
  }
  return flags_for(PluginBuild(examine_clang(choice.compiler)).loader(on_building), choice);
}

std::vector<std::string> clang_flags_if_possible(const std::string& compiler) {
  const fs::path installed = installed_loader("clang");
  // To try it takes as long as to compile a small kernel.
  const bool fits = is_there(installed) && (compiler == "/usr/bin/clang-19" ||
                                            try_plugin(compiler, installed).has_succeeded);
  return fits ? flags_for(installed, {}) : CommandWords();
}

std::string default_clang() {
  return run_process({"clang-19", "--version"}, "") ? "clang-19" : "clang";
}

}  // namespace limn::summary
