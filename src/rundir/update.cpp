#include "rundir/update.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <thread>

#include "base/input_error.h"
#include "base/output.h"
#include "rundir/directory.h"
#include "rundir/hash.h"

namespace limn::rundir {
namespace {

namespace fs = std::filesystem;

// The name is fixed, so that the next update clears what a killed one left.
constexpr std::string_view staging_name = ".limn-staging";

void check_written(const fs::path& path, const std::error_code& error) {
  if (error) {
    throw InputError(path.string() + ": cannot be written: " + error.message());
  }
}

bool is_present(const fs::path& path) {
  std::error_code error;
  return fs::exists(fs::symlink_status(path, error));
}

bool has_files(const fs::path& folder) {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().filename() != staging_name) {
      return true;
    }
  }
  return false;
}

}  // namespace

Update::Update(const std::string& path, Target target, const std::function<void()>& on_wait)
    : path_(path) {
  std::error_code error;
  if (target == Target::existing) {
    load_manifest(path);
  } else if (fs::exists(path_, error) && !fs::is_directory(path_, error)) {
    throw InputError(path + ": is a file, so it cannot be the run directory");
  }
  try {
    for (fs::path each = path_; each.has_relative_path() && !is_present(each);
         each = each.parent_path()) {
      made_folders_.push_back(each);
    }
    fs::create_directories(path_, error);
    check_written(path_, error);
    lock(on_wait);
    prepare(target);
  } catch (...) {
    clean_up();
    throw;
  }
}

Update::~Update() {
  clean_up();
}

// A file system that has no locks is used without them.
void Update::lock(const std::function<void()>& on_wait) {
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  check_written(path_, {lock_ < 0 ? errno : 0, std::generic_category()});
  for (bool is_first = true; flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       is_first = false) {
    if (is_first) {
      on_wait();
    }
    Interruption::throw_if_requested();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

void Update::prepare(Target target) {
  if (target == Target::existing || is_present(path_ / manifest_name)) {
    try {
      earlier_ = load_manifest(path_);
    } catch (const InputError& error) {
      throw InputError(
          error.what() +
          std::string(
              "; Limn cannot tell which files are its own, so remove the folder or name another"));
    }
  } else if (has_files(path_)) {
    throw InputError(path_.string() +
                     ": has files that Limn did not write; name a new or an empty folder");
  }
  std::error_code error;
  staging_ = fs::absolute(path_ / staging_name, error);
  fs::remove_all(staging_, error);
  fs::create_directory(staging_, error);
  check_written(path_, error);
}

// `remove` takes only a folder that is empty, as a new one is after a failure.
void Update::clean_up() {
  std::error_code error;
  if (!staging_.empty()) {
    fs::remove_all(staging_, error);
  }
  for (const fs::path& folder : made_folders_) {
    fs::remove(folder, error);
  }
  if (lock_ >= 0) {
    close(lock_);
  }
}

bool Update::is_behind_link(const fs::path& name) const {
  std::error_code error;
  for (fs::path folder = name.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    if (is_present(path_ / folder) &&
        !fs::is_directory(fs::symlink_status(path_ / folder, error))) {
      return true;
    }
  }
  return false;
}

// A file that is just like the new one was left by an update that was killed.
void Update::check_free(std::string_view name) const {
  std::error_code error;
  const fs::path path = path_ / name;
  const bool is_listed = earlier_ && earlier_->has(name) && !fs::is_directory(path, error);
  const auto is_same = [&] {
    const std::string hash = hash_file(staging_ / name);
    return !hash.empty() && hash == hash_file(path);
  };
  if (is_behind_link(name) || (is_present(path) && !is_listed && !is_same())) {
    throw InputError((is_behind_link(name) ? path.parent_path() : path).string() +
                     ": Limn did not write this, and would have to replace it; move it away");
  }
}

void Update::add(std::string_view name, Writer writer, Manifest& manifest) const {
  manifest.files[std::string(name)] = {.writer = writer, .hash = hash_file(staging_ / name)};
}

void Update::write(std::string_view name, Writer writer, Manifest& manifest,
                   const std::function<void(Sink&)>& fill) const {
  Output output(staging_ / name);
  fill(output);
  output.commit();
  add(name, writer, manifest);
}

void Update::move_in(std::string_view name) const {
  std::error_code error;
  const fs::path path = path_ / name;
  fs::create_directories(path.parent_path(), error);
  fs::rename(staging_ / name, path, error);
  check_written(path, error);
  // Renaming does nothing if both are links to one file.
  fs::remove(staging_ / name, error);
}

// One that the user has changed is the user's. A trace is too large to be hashed.
bool Update::is_as_written(std::string_view name, const Manifest::File& file) const {
  return file.writer == Writer::trace || hash_file(path_ / name) == file.hash;
}

// Its folder goes too, once that is empty.
void Update::remove_file(const fs::path& name) const {
  std::error_code error;
  fs::remove(path_ / name, error);
  if (name.has_parent_path()) {
    fs::remove(path_ / name.parent_path(), error);
  }
}

// All that can fail comes first. The renames that follow need no space, and no signal but SIGKILL
// stops them; after that one, the hashes show that the files do not belong together.
void Update::commit(const Manifest& manifest) {
  std::vector<std::string_view> staged;
  for (const auto& [name, file] : manifest.files) {
    if (is_present(staging_ / name)) {
      check_free(name);
      staged.push_back(name);
    }
  }
  Output output(staging_ / manifest_name);
  output.write(manifest_json(manifest));
  output.commit();

  for (const std::string_view name : staged) {
    move_in(name);
  }
  if (earlier_) {
    for (const auto& [name, file] : earlier_->files) {
      if (!manifest.has(name) && !is_behind_link(name) && is_as_written(name, file)) {
        remove_file(name);
      }
    }
  }
  move_in(manifest_name);
  earlier_ = manifest;
}

}  // namespace limn::rundir
