#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "base/core/sink.h"
#include "base/host/interruption.h"
#include "rundir/directory.h"
#include "rundir/lock.h"

namespace limn::rundir {

// A change to a run directory that happens whole or not at all. New files are written to a folder
// within it, and take their places in `commit`. A file that the manifest does not list is the
// user's, and is never replaced or deleted. Throws `Error`.
class Update {
 public:
  enum class Target : uint8_t { existing, any };

  // One update at a time holds a directory. `on_wait` is called before waiting for another.
  Update(const std::string& path, Target target, const std::function<void()>& on_wait);

  ~Update();
  Update(const Update&) = delete;
  Update& operator=(const Update&) = delete;

  // What is committed; nothing if the directory is new.
  const std::optional<Manifest>& earlier() const { return earlier_; }

  // Absolute. The new files have the same paths within it as in the directory. What else is left
  // there is deleted.
  const std::filesystem::path& staging() const { return staging_; }

  const std::string& path() const { return path_.native(); }

  // Where a file will be.
  std::string path_of(std::string_view name) const { return path_ / name; }

  // Throws if the user has a file in the way, so that it is known before long work.
  void check_free(std::string_view name) const;

  // Makes a folder within `staging()`.
  void make_folder(std::string_view name) const;

  // Lists a file that has been written to `staging()`.
  void add(std::string_view name, Writer writer, Manifest& manifest) const;

  // Writes and lists one.
  void write(std::string_view name, Writer writer, Manifest& manifest,
             const std::function<void(Sink&)>& fill) const;

  // Puts the manifest with the new files, where only `staged` sees it.
  void stage(const Manifest& manifest) const;

  // The directory as it would be if what is staged were committed.
  Directory staged() const;

  // Files that only the earlier manifest lists are deleted. This one then counts as the earlier.
  void commit(const Manifest& manifest);

 private:
  Interruption interruption_;
  std::filesystem::path path_;
  std::filesystem::path staging_;
  FolderLock lock_;
  std::optional<Manifest> earlier_;
};

}  // namespace limn::rundir
