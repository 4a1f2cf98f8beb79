#include "rundir/directory.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/host/error.h"
#include "print/dump.h"
#include "rundir/commit.h"
#include "rundir/hash.h"

namespace limn::rundir {

namespace fs = std::filesystem;

Manifest load_manifest(const std::string& directory) {
  return Directory::open_unchecked(directory).manifest();
}

Directory::Directory(const std::string& path) : Directory(open_unchecked(path)) {
  check_build();
}

Directory::Directory(std::string path, std::shared_ptr<const Snapshot> snapshot)
    : path_(std::move(path)), snapshot_(std::move(snapshot)) {}

Directory Directory::open_unchecked(const std::string& path) {
  return {path, Snapshot::take(path, committed_name)};
}

void Directory::check_build() const {
  for (const auto& [name, file] : manifest().files) {
    if (file.writer == Writer::build) {
      read(name);
    }
  }
}

bool Directory::is_ready_to_run() const {
  return std::ranges::all_of(manifest().files, [&](const auto& entry) {
    const auto& [name, file] = entry;
    const bool is_needed = file.writer == Writer::build || file.writer == Writer::set;
    return !is_needed || is_as_listed(name);
  });
}

bool Directory::has_unfinished_run() const {
  return has_unfinished(path_) ||
         (!manifest().is_imported && manifest().has(trace_name) && !has_run());
}

std::string Directory::find_unfinished_trace() const {
  const std::string path = path_of(unfinished_name);
  return has_unfinished(path_) && has_manifest(path) ? path : "";
}

std::string Directory::describe_unfinished_run() const {
  if (!manifest().has_results() || !has_unfinished(path_)) {
    return "";
  }
  const std::string trace = find_unfinished_trace();
  return "this is from an earlier run; a later one was killed or is still going on" +
         (trace.empty() ? "" : ", and its trace is in " + trace);
}

bool Directory::needs(const std::string& path) const {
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
         is_same(manifest().layout) ||
         std::ranges::any_of(std::views::keys(manifest().files), is_same_file) ||
         std::ranges::any_of(std::views::keys(manifest().inputs), is_same);
}

TileRect Directory::choose_tiles(const std::optional<TileRect>& tiles) const {
  const GridSettings& settings = grid().settings();
  if (tiles && !settings.holds(*tiles)) {
    throw Error(path_, fmt::format("the choice {} leaves the {} grid", tiles->describe(),
                                   settings.describe()));
  }
  return tiles.value_or(settings.whole());
}

std::string Directory::path_of(std::string_view name) const {
  const Snapshot::File* file = snapshot_->find(name);
  return file != nullptr ? file->path : (fs::path(path_) / name).native();
}

bool Directory::is_as_listed(std::string_view name) const {
  const Snapshot::File* file = snapshot_->find(name);
  return file != nullptr && file->bytes &&
         hash_mapped_file(*file->bytes) == manifest().files.find(name)->second.hash;
}

Bytes Directory::read(std::string_view name) const {
  const Snapshot::File* file = snapshot_->find(name);
  if (file == nullptr) {
    throw Error(path_of(manifest_name), fmt::format("does not list {}", name));
  }
  if (!is_as_listed(name)) {
    const std::string problem = file->bytes ? "is from another build or run, or was changed"
                                            : "is missing or cannot be read";
    if (manifest().files.find(name)->second.writer == Writer::run) {
      throw Error(error_code::damaged_results, file->path, problem);
    }
    throw Error(file->path, problem + "; build the directory again");
  }
  return *file->bytes;
}

Bytes Directory::read_unchecked(std::string_view name) const {
  const Snapshot::File* file = snapshot_->find(name);
  return file != nullptr && file->bytes ? *file->bytes : read(name);
}

Bytes Directory::read_trace() const {
  const Snapshot::File* file = snapshot_->find(trace_name);
  if (file == nullptr) {
    const std::string unfinished = find_unfinished_trace();
    if (unfinished.empty()) {
      throw Error(error_code::no_trace, path_, "has no trace");
    }
    throw Error(path_, "has no trace; that of a run which has not ended is in " + unfinished);
  }
  if (!file->bytes) {
    throw error_in(file->path, file->bytes.error());
  }
  return *file->bytes;
}

std::unique_ptr<symbolize::Session> Directory::open_kernel(uint16_t id) const {
  const std::string& name = manifest().kernels[id].elf;
  auto session = symbolize::Session::open(path_of(name), {.contents = read(name)});
  if (!session) {
    throw Error(session.error());
  }
  return std::move(*session);
}

void Directory::check_is_built() const {
  if (manifest().is_imported) {
    throw Error(path_, "holds an imported trace, and no layout that Limn has built");
  }
}

void Directory::check_has_run() const {
  check_is_built();
  if (!has_run() && has_unfinished_run()) {
    throw Error(path_, "its run was killed or is still going on, so it has no results");
  }
  if (!has_run()) {
    throw Error(error_code::not_run_yet, path_, "nothing has run yet");
  }
}

Report Directory::load_report() const {
  check_has_run();
  return read_report(as_text(read(report_name)), path_of(report_name), grid().settings());
}

void Directory::load_prints(print::Snapshot& snapshot) const {
  check_has_run();
  print::read_dump(read(prints_name), path_of(prints_name), snapshot);
  snapshot.names.grid_width = grid().width();
}

}  // namespace limn::rundir
