#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "base/interruption.h"
#include "base/sink.h"
#include "rundir/manifest.h"

namespace limn::rundir {

// A change to a run directory that happens whole or not at all. New files are written to a folder
// within it, and take their places in `commit`. A file that the manifest does not list is the
// user's, and is never replaced or deleted. Throws `InputError`.
class Update {
 public:
  enum class Target : uint8_t { existing, any };

  // One update at a time holds a directory. `on_wait` is called before waiting for another.
  Update(const std::string& path, Target target, const std::function<void()>& on_wait);
  ~Update();
  Update(const Update&) = delete;
  Update& operator=(const Update&) = delete;

  // Nothing if the directory is new.
  const std::optional<Manifest>& earlier() const { return earlier_; }

  // Absolute. The new files have the same paths within it as in the directory. What else is left
  // there is deleted.
  const std::filesystem::path& staging() const { return staging_; }

  // Where a file will be.
  std::string path_of(std::string_view name) const { return path_ / name; }

  // Throws if the user has a file in the way, so that it is known before long work.
  void check_free(std::string_view name) const;

  // Lists a file that has been written to `staging()`.
  void add(std::string_view name, Writer writer, Manifest& manifest) const;

  // Writes and lists one.
  void write(std::string_view name, Writer writer, Manifest& manifest,
             const std::function<void(Sink&)>& fill) const;

  // Files that only the earlier manifest lists are deleted. This one then counts as the earlier.
  void commit(const Manifest& manifest);

 private:
  void lock(const std::function<void()>& on_wait);
  void prepare(Target target);
  void clean_up();
  bool is_behind_link(const std::filesystem::path& name) const;
  bool is_as_written(std::string_view name, const Manifest::File& file) const;
  void move_in(std::string_view name) const;
  void remove_file(const std::filesystem::path& name) const;

  Interruption interruption_;
  std::filesystem::path path_;
  std::filesystem::path staging_;
  std::vector<std::filesystem::path> made_folders_;  // The innermost first.
  int lock_ = -1;
  std::optional<Manifest> earlier_;
};

}  // namespace limn::rundir
