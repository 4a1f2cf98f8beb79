#include "cli/output_guard.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/input_error.h"
#include "base/text.h"
#include "object/object_file.h"
#include "rundir/directory.h"

namespace limn::cli {
namespace {

namespace fs = std::filesystem;

bool has_source_name(const fs::path& path) {
  constexpr auto extensions = std::to_array<std::string_view>(
      {".asm", ".c",   ".c++", ".cc",  ".cl",  ".cpp", ".cppm", ".csl", ".cu",  ".cuh", ".cxx",
       ".f",   ".f03", ".f08", ".f77", ".f90", ".f95", ".for",  ".fpp", ".ftn", ".h",   ".h++",
       ".hh",  ".hip", ".hpp", ".hxx", ".inc", ".inl", ".ipp",  ".ld",  ".ll",  ".m",   ".mlir",
       ".mm",  ".ptx", ".py",  ".rs",  ".s",   ".tcc", ".toml", ".tpp"});
  return std::ranges::count(extensions, lower_case(path.extension().native())) != 0;
}

// Where writing to `path` would go, whether or not there is a file yet.
fs::path destination_of(const std::string& path) {
  std::error_code error;
  return fs::weakly_canonical(fs::absolute(path, error), error);
}

// Other programs have files called manifest.json too.
std::optional<rundir::Directory> find_run_directory(const std::string& folder) {
  try {
    return rundir::Directory(folder, rundir::load_manifest(folder));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

void check_may_replace(const std::string& path, std::span<const std::string> inputs) {
  if (path.empty() || path == "-") {
    return;
  }
  const auto refuse = [&](const std::string& what) {
    throw InputError(path + ": the output would replace " + what);
  };
  std::error_code error;
  if (fs::is_regular_file(path, error)) {
    Arena arena;
    const Bytes bytes = arena.map_file(path.c_str()).value_or(Bytes());
    if (has_source_name(path) || has_source_name(destination_of(path)) ||
        as_text(bytes).starts_with("#!")) {
      refuse("a source file");
    }
    if (object::is_known_format(bytes)) {
      refuse("a binary");
    }
    if (std::ranges::any_of(inputs,
                            [&](auto& each) { return fs::equivalent(path, each, error); })) {
      refuse("the input");
    }
  }
  // A run directory has its kernels one folder down.
  const fs::path folder = destination_of(path).parent_path();
  std::vector<std::string> folders(inputs.begin(), inputs.end());
  folders.insert(folders.end(), {folder, folder.parent_path()});
  for (const std::string& each : folders) {
    if (const std::optional<rundir::Directory> directory = find_run_directory(each)) {
      directory->check_is_not_own(path);
    }
  }
}

void check_are_distinct(std::span<const std::string> outputs) {
  std::set<fs::path> taken;
  for (std::error_code error; const std::string& path : outputs) {
    const bool is_file = !path.empty() && path != "-" && !fs::is_other(path, error);
    if (is_file && !taken.insert(destination_of(path)).second) {
      throw InputError(path + ": is named for two outputs");
    }
  }
}

}  // namespace limn::cli
