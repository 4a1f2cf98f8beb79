#include "rundir/lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "base/host/error.h"
#include "base/host/interruption.h"
#include "base/host/output.h"
#include "rundir/commit.h"

namespace limn::rundir {
namespace {

namespace fs = std::filesystem;

bool is_file_at(int descriptor, const fs::path& path) {
  struct stat held{};
  struct stat named{};
  return fstat(descriptor, &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

}  // namespace

FolderLock::FolderLock(const fs::path& folder, const std::function<void()>& on_wait)
    : path_(folder / lock_name) {
  try {
    for (bool is_first = true; !try_lock(); is_first = false) {
      if (is_first) {
        on_wait();
      }
      Interruption::throw_if_requested();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  } catch (...) {
    remove_empty_folders();
    throw;
  }
}

// The file goes while it is still locked. Whoever has it open then finds that it has no name.
FolderLock::~FolderLock() {
  unlink(path_.c_str());
  close(descriptor_);
  remove_empty_folders();
}

void FolderLock::make_folders() {
  const fs::path folder = path_.parent_path();
  for (fs::path each = folder; each.has_relative_path() && !is_present(each);
       each = each.parent_path()) {
    made_folders_.push_back(each);
  }
  std::error_code error;
  fs::create_directories(folder, error);
  check_written(folder, error);
}

void FolderLock::remove_empty_folders() const {
  for (const fs::path& folder : made_folders_) {
    rmdir(folder.c_str());
  }
}

// On a file system without locks, whoever has made the file holds the folder.
bool FolderLock::try_lock() {
  make_folders();
  constexpr int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW;
  int descriptor = open(path_.c_str(), flags | O_CREAT | O_EXCL, 0666);
  const bool is_new = descriptor >= 0;
  if (!is_new && errno == EEXIST) {
    descriptor = open(path_.c_str(), flags);
  }
  // The last holder may just be taking the file or the folder away. If it goes on, the folder is
  // one that has been deleted, as a working folder can be.
  constexpr int most_misses = 20;
  misses_ = descriptor < 0 && errno == ENOENT ? misses_ + 1 : 0;
  if (misses_ != 0 && misses_ < most_misses) {
    return try_lock();
  }
  if (descriptor < 0) {
    refuse_writing(path_.parent_path());
  }
  const bool is_locked = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
  const bool has_locks = is_locked || errno == EWOULDBLOCK;
  if (has_locks ? is_locked && is_file_at(descriptor, path_) : is_new) {
    descriptor_ = descriptor;
    return true;
  }
  close(descriptor);
  if (!has_locks) {
    throw Error(path_.string(),
                "another command is changing the directory; if it was killed, remove this file, "
                "since the file system has no locks");
  }
  return false;
}

}  // namespace limn::rundir
