#include "cli/output_guard.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/input_error.h"
#include "base/text.h"
#include "object/object_file.h"
#include "rundir/directory.h"

namespace limn::cli {
namespace {

bool has_source_name(const std::filesystem::path& path) {
  constexpr auto extensions = std::to_array<std::string_view>(
      {".c", ".cc", ".cl", ".cpp", ".csl", ".cu", ".cuh", ".cxx", ".f", ".f03", ".f08", ".f90",
       ".f95", ".h", ".hpp", ".mlir", ".py", ".rs", ".toml"});
  return std::ranges::count(extensions, lower_case(path.extension().native())) != 0;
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
  namespace fs = std::filesystem;
  if (path.empty() || path == "-") {
    return;
  }
  const auto refuse = [&](const std::string& what) {
    throw InputError(path + ": the output would replace " + what);
  };
  std::error_code error;
  if (fs::is_regular_file(path, error)) {
    Arena arena;
    if (object::is_object(arena.map_file(path.c_str()).value_or(Bytes()))) {
      refuse("a binary");
    }
    if (has_source_name(path)) {
      refuse("a source file");
    }
    if (std::ranges::any_of(inputs,
                            [&](auto& each) { return fs::equivalent(path, each, error); })) {
      refuse("the input");
    }
  }
  // A run directory has its kernels one folder down.
  const fs::path folder = fs::weakly_canonical(fs::absolute(path, error), error).parent_path();
  std::vector<std::string> folders(inputs.begin(), inputs.end());
  folders.insert(folders.end(), {folder, folder.parent_path()});
  for (const std::string& each : folders) {
    if (const std::optional<rundir::Directory> directory = find_run_directory(each)) {
      directory->check_is_not_own(path);
    }
  }
}

}  // namespace limn::cli
