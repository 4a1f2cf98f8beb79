#include "summary/records/plugin_build.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "base/host/error.h"
#include "base/host/installation.h"
#include "base/host/parallel.h"
#include "base/host/stream_input.h"
#include "base/host/text.h"
#include "base/host/user_cache.h"
#include "summary/records/record_fields.h"

namespace limn::summary {
namespace {

namespace fs = std::filesystem;

fs::path cache_folder() {
  if (std::string folder = user_cache_folder(); !folder.empty()) {
    return folder;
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
    if (const Finished finished = run_tool(builder + always + host_.flags + more);
        !finished.has_succeeded) {
      throw Error(host_.compiler, explain(finished.errors));
    }
  }

  static std::optional<fs::path> find_library(const CommandWords& builder,
                                              const std::string& name) {
    const fs::path path =
        first_line(run_tool(builder + CommandWords{"-print-file-name=" + name}).output);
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

}  // namespace

fs::path cached_loader(PluginHost host, const BuildNotice& on_building) {
  return PluginBuild(std::move(host)).loader(on_building);
}

}  // namespace limn::summary
