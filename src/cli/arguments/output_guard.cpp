#include "cli/arguments/output_guard.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/host/error.h"
#include "base/host/output.h"
#include "base/host/text.h"
#include "debuginfo/listing.h"
#include "object/object_file.h"
#include "rundir/directory.h"

namespace limn::cli {
namespace {

namespace fs = std::filesystem;

bool has_source_name(const fs::path& path) {
  constexpr auto extensions = std::to_array<std::string_view>(
      {".asm", ".c",   ".c++", ".cc",   ".cl",  ".cpp",       ".cppm",  ".csl", ".cu",
       ".cuh", ".cxx", ".f",   ".f03",  ".f08", ".f77",       ".f90",   ".f95", ".for",
       ".fpp", ".ftn", ".h",   ".h++",  ".hh",  ".hip",       ".hpp",   ".hxx", ".inc",
       ".inl", ".ipp", ".ld",  ".ll",   ".m",   ".mlir",      ".mm",    ".ptx", ".py",
       ".rs",  ".s",   ".tcc", ".toml", ".tpp", ".ttadapter", ".ttgir", ".ttir"});
  return std::ranges::count(extensions, lower_case(path.extension().native())) != 0;
}

// Where writing to `path` would go, whether or not there is a file yet.
fs::path destination_of(const std::string& path) {
  std::error_code error;
  return fs::weakly_canonical(fs::absolute(path, error), error);
}

// Listings are often called as assembly is.
bool is_earlier_listing(const fs::path& path, Bytes bytes) {
  return (path.extension() == ".s" || path.extension() == ".asm") &&
         debuginfo::is_listing(as_text(bytes));
}

// Two bytes that a dump has by chance do not make it a script, gzip or a Windows program.
bool is_earlier_dump(const fs::path& path, Bytes bytes) {
  std::error_code error;
  const bool is_executable =
      (fs::status(path, error).permissions() & fs::perms::owner_exec) != fs::perms::none;
  Arena arena;
  return has_raw_name(path.native()) && !is_executable &&
         object::is_known_format(bytes.first(std::min<size_t>(bytes.size(), 2))) &&
         !object::read_object(arena, bytes, path.native());
}

// Empty for a file that is neither a source nor a binary.
std::string_view describe_valuable(const std::string& path, Contents contents) {
  Arena arena;
  const Bytes bytes = arena.map_file(path.c_str()).value_or(Bytes());
  const fs::path destination = destination_of(path);
  if (has_source_name(path) || has_source_name(destination)) {
    return is_earlier_listing(destination, bytes) ? "" : "a source file";
  }
  if (!object::is_known_format(bytes) ||
      (contents == Contents::raw && is_earlier_dump(destination, bytes))) {
    return "";
  }
  return as_text(bytes).starts_with("#!") ? "a source file" : "a binary";
}

// Other programs have files called manifest.json too.
std::optional<rundir::Directory> find_run_directory(const std::string& folder) {
  try {
    return rundir::Directory::open_unchecked(folder);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

bool has_raw_name(std::string_view path) {
  return path.ends_with(".bin") || path.ends_with(".raw");
}

void OutputGuard::add_to(Usage& usage) {
  usage.parameters.push_back(
      {.names = "--force",
       .help = "Let the output replace an input, a source, a binary or a run directory's file",
       .target = &is_forced_});
}

void OutputGuard::refuse_unless_forced(const std::string& path, const std::string& what) const {
  if (!is_forced_) {
    throw Error(error_code::output_in_the_way, path, "the output would replace " + what);
  }
}

void OutputGuard::check(const std::string& path, std::span<const std::string> inputs,
                        Contents contents) const {
  if (path.empty() || path == "-" || names_open_descriptor(path)) {
    return;
  }
  std::error_code error;
  if (fs::is_regular_file(path, error)) {
    if (const std::string_view what = describe_valuable(path, contents); !what.empty()) {
      refuse_unless_forced(path, std::string(what));
    }
    const auto is_same = [&](const std::string& input) {
      return fs::equivalent(path, input == "-" ? "/dev/stdin" : input, error);
    };
    if (std::ranges::any_of(inputs, is_same)) {
      refuse_unless_forced(path, "the input");
    }
  }
  // A run directory has its kernels one folder down.
  const fs::path folder = destination_of(path).parent_path();
  std::vector<std::string> folders(inputs.begin(), inputs.end());
  folders.insert(folders.end(), {folder, folder.parent_path()});
  for (const std::string& each : folders) {
    const std::optional<rundir::Directory> directory = find_run_directory(each);
    if (directory && directory->needs(path)) {
      refuse_unless_forced(path, "a file that " + each + " needs");
    }
  }
}

void check_are_distinct(std::span<const std::string> outputs) {
  std::set<fs::path> taken;
  for (std::error_code error; const std::string& path : outputs) {
    const bool is_file = !path.empty() && path != "-" && !fs::is_other(path, error);
    if (is_file && !taken.insert(destination_of(path)).second) {
      throw Error(path, "is named for two outputs");
    }
  }
}

}  // namespace limn::cli
