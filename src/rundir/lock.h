#pragma once

#include <filesystem>
#include <functional>
#include <vector>

namespace limn::rundir {

// The right to change a folder, which one process has at a time. It is a lock on a file in the
// folder, since NFS cannot lock a folder. The system gives it back if the process is killed.
class FolderLock {
 public:
  // Makes the folder if there is none. `on_wait` is called before waiting for another process.
  // Throws `Error`.
  FolderLock(const std::filesystem::path& folder, const std::function<void()>& on_wait);

  // Removes the folders that were made for it, if they are still empty.
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  bool try_lock();
  void make_folders();
  void remove_empty_folders() const;

  std::filesystem::path path_;
  std::vector<std::filesystem::path> made_folders_;  // The innermost comes first.
  int descriptor_ = -1;
  int misses_ = 0;  // How often in a row the file could not be opened.
};

}  // namespace limn::rundir
