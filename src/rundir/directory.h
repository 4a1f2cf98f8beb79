#pragma once

#include <memory>
#include <string>

#include "print/buffer_image.h"
#include "rundir/report.h"
#include "rundir/snapshot.h"
#include "symbolize/session.h"

namespace limn::rundir {

// A run directory as it was when it was opened, for reading. Copies share their files. Its calls
// throw `Error`, also for a file that is not the one that the manifest lists.
class Directory {
 public:
  // Checks all the files of the build.
  explicit Directory(const std::string& path);

  // These two check each file only when it is read.
  Directory(std::string path, std::shared_ptr<const Snapshot> snapshot);
  static Directory open_unchecked(const std::string& path);

  const std::string& path() const { return path_; }
  const Manifest& manifest() const { return snapshot_->manifest(); }
  const Grid& grid() const { return manifest().grid; }
  bool has_run() const { return manifest().has(final_image_name); }

  // Returns whether the folder still holds what this object shows.
  bool is_current() const { return snapshot_->is_current(); }

  // Returns whether all that a run starts from is as the manifest lists it.
  bool is_ready_to_run() const;

  // Throws unless the files of the build are.
  void check_build() const;

  // Returns whether a run has begun and left no results, since it is going on or was killed.
  bool has_unfinished_run() const;

  // Returns the directory with the trace of such a run, if that is not this one. It may be empty.
  std::string find_unfinished_trace() const;

  // Says that the results are older than such a run; empty if they are not.
  std::string describe_unfinished_run() const;

  // Returns whether `path` is one of its files, a name that it keeps for one, or one of its
  // sources.
  bool needs(const std::string& path) const;

  // Returns the tiles that were asked for, which must be on the grid, or else all.
  TileRect choose_tiles(const std::optional<TileRect>& tiles) const;

  std::string path_of(std::string_view name) const;

  // The file stays mapped as long as this object or a copy lives.
  Bytes read(std::string_view name) const;

  // Leaves the check of the file's hash to a `read` on another thread.
  Bytes read_unchecked(std::string_view name) const;

  // The store in it checks that it is this directory's.
  Bytes read_trace() const;

  // The session must not outlive this object.
  std::unique_ptr<symbolize::Session> open_kernel(uint16_t id) const;

  // Throws if it is an import's.
  void check_is_built() const;

  // Throws that too, or if no run has left its results.
  void check_has_run() const;

  // How the last run ended.
  Report load_report() const;

  // What the last run printed.
  void load_prints(print::Snapshot& snapshot) const;

 private:
  bool is_as_listed(std::string_view name) const;

  std::string path_;
  std::shared_ptr<const Snapshot> snapshot_;
};

// Throws `Error`, which says what the path is if it is not a run directory.
Manifest load_manifest(const std::string& directory);

}  // namespace limn::rundir
