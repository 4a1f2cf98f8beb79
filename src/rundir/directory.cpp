#include "rundir/directory.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/input_error.h"
#include "base/stream_input.h"
#include "print/dump.h"
#include "rundir/hash.h"

namespace limn::rundir {
namespace {

namespace fs = std::filesystem;

std::string explain_no_manifest(const fs::path& directory) {
  std::error_code error;
  if (!fs::is_directory(directory, error)) {
    return fs::exists(directory, error)
               ? "is a file, not a run directory; `limn build` or `limn run` makes one from a "
                 "layout"
               : "there is no such run directory; `limn build`, `limn run` and `limn trace import` "
                 "make one";
  }
  return fs::exists(directory / debuginfo_name, error)
             ? "has no manifest.json, so Limn did not build it, and can read only its debug info"
             : "has no manifest.json, so it is not a run directory; `limn build` makes one";
}

}  // namespace

Manifest load_manifest(const std::string& directory) {
  const std::string path = fs::path(directory) / manifest_name;
  std::error_code error;
  if (!fs::exists(path, error) && !error) {
    throw InputError(directory + ": " + explain_no_manifest(directory));
  }
  Arena arena;
  return read_manifest(as_text(map_input(arena, path)), path);
}

Directory::Directory(std::string path) : path_(std::move(path)), manifest_(load_manifest(path_)) {
  for (const auto& [name, file] : manifest_.files) {
    if (file.writer == Writer::build) {
      check(name);
    }
  }
}

Directory::Directory(std::string path, Manifest manifest)
    : path_(std::move(path)), manifest_(std::move(manifest)) {}

bool Directory::is_ready_to_run() const {
  return std::ranges::all_of(manifest_.files, [&](const auto& entry) {
    const auto& [name, file] = entry;
    const bool is_needed = file.writer == Writer::build || file.writer == Writer::set;
    return !is_needed || hash_file(path_of(name)) == file.hash;
  });
}

bool Directory::owns(const std::string& path) const {
  const auto is_same = [&](const std::string& other) {
    std::error_code error;
    return fs::equivalent(path, other, error);
  };
  const auto is_same_file = [&](const std::string& name) { return is_same(path_of(name)); };
  const fs::path wanted = fs::path(path).filename();
  const bool is_reserved =
      wanted == manifest_name || std::ranges::count(later_names, wanted.native()) != 0;
  std::error_code error;
  return (is_reserved && fs::equivalent(fs::absolute(path, error).parent_path(), path_, error)) ||
         is_same(manifest_.layout) ||
         std::ranges::any_of(std::views::keys(manifest_.files), is_same_file) ||
         std::ranges::any_of(std::views::keys(manifest_.inputs), is_same);
}

void Directory::check_is_not_own(const std::string& path) const {
  if (owns(path)) {
    throw InputError(path + ": the output would replace a file that " + path_ + " needs");
  }
}

TileRect Directory::choose_tiles(const std::optional<TileRect>& tiles) const {
  const GridSettings& settings = grid().settings();
  if (tiles && !settings.holds(*tiles)) {
    throw InputError(path_ + ": the choice " + tiles->describe() + " leaves the " +
                     settings.describe() + " grid");
  }
  return tiles.value_or(settings.whole());
}

std::string Directory::path_of(std::string_view name) const {
  return fs::path(path_) / name;
}

void Directory::check(std::string_view name) const {
  const auto listed = manifest_.files.find(name);
  if (listed == manifest_.files.end()) {
    throw InputError(path_of(manifest_name) + ": does not list " + std::string(name));
  }
  const std::string hash = hash_file(path_of(name));
  if (hash != listed->second.hash) {
    throw InputError(path_of(name) +
                     (hash.empty() ? ": is missing or cannot be read"
                                   : ": is from another build or run, or was changed") +
                     (listed->second.writer == Writer::run ? "; `limn run` writes it again"
                                                           : "; build the directory again"));
  }
}

Bytes Directory::read(std::string_view name) const {
  check(name);
  return map_input(*arena_, path_of(name));
}

Bytes Directory::read_trace() const {
  if (!manifest_.has(trace_name)) {
    throw InputError(path_ + ": has no trace; `limn run --trace` records one");
  }
  return map_input(*arena_, path_of(trace_name));
}

std::unique_ptr<symbolize::Session> Directory::open_kernel(uint16_t id) const {
  check(manifest_.kernels[id].elf);
  auto session = symbolize::Session::open(path_of(manifest_.kernels[id].elf), {});
  if (!session) {
    throw InputError(session.error());
  }
  return std::move(*session);
}

void Directory::check_is_built() const {
  if (manifest_.is_imported) {
    throw InputError(path_ + ": holds an imported trace, and no layout that Limn has built");
  }
}

void Directory::check_has_run() const {
  check_is_built();
  if (!has_run()) {
    throw InputError(path_ + ": nothing has run yet; `limn run` runs it");
  }
}

void Directory::load_prints(print::Snapshot& snapshot) const {
  check_has_run();
  print::read_dump(read(prints_name), path_of(prints_name), snapshot);
  snapshot.names.grid_width = grid().width();
}

}  // namespace limn::rundir
