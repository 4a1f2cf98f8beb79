#pragma once

#include <memory>
#include <string>

#include "base/arena.h"
#include "print/buffer_image.h"
#include "rundir/manifest.h"
#include "symbolize/session.h"

namespace limn::rundir {

// A run directory, for reading. Its calls throw `InputError`, also for a file that is not the one
// that the manifest lists.
class Directory {
 public:
  // Checks all the files of the build.
  explicit Directory(std::string path);

  // For files that are known to be right.
  Directory(std::string path, Manifest manifest);

  const std::string& path() const { return path_; }
  const Manifest& manifest() const { return manifest_; }
  const Grid& grid() const { return manifest_.grid; }
  bool has_run() const { return manifest_.has(final_image_name); }

  // Whether all that a run starts from is as the manifest lists it.
  bool is_ready_to_run() const;

  // Throws if an output at `path` would replace one of its files, or one of the sources.
  void check_is_not_own(const std::string& path) const;

  // Those asked for, which must be on the grid; or all.
  TileRect choose_tiles(const std::optional<TileRect>& tiles) const;

  std::string path_of(std::string_view name) const;

  // The file stays mapped as long as this object lives.
  Bytes read(std::string_view name) const;

  // The store in it checks that it is this directory's.
  Bytes read_trace() const;

  std::unique_ptr<symbolize::Session> open_kernel(uint16_t id) const;

  // Throws if it is an import's.
  void check_is_built() const;

  // Throws that too, or if nothing has run.
  void check_has_run() const;

  // What the last run printed.
  void load_prints(print::Snapshot& snapshot) const;

 private:
  bool owns(const std::string& path) const;
  void check(std::string_view name) const;

  std::string path_;
  Manifest manifest_;
  std::unique_ptr<Arena> arena_ = std::make_unique<Arena>();
};

// Throws `InputError`, which says what the path is if it is not a run directory.
Manifest load_manifest(const std::string& directory);

}  // namespace limn::rundir
