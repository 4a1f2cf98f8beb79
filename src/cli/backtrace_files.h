#pragma once

#include <map>
#include <mutex>
#include <span>

#include "cli/answer_format.h"
#include "cli/backtrace_line.h"
#include "cli/binary_cache.h"

namespace limn::cli {

// Finds the binaries that a saved trace went through. A file counts only if it has the build id
// that the trace gives. Any thread may ask.
class BacktraceFiles {
 public:
  // `paths` are tried first, and must all open. A module's own path is looked for under `root`.
  BacktraceFiles(std::span<const std::string> paths, std::string root,
                 const BinaryOptions& options);

  Target find(const BacktraceLine& line);

 private:
  using Found = std::expected<const Binary*, std::string>;

  Found search(const std::string& module, const std::string& build_id);
  std::vector<std::string> debug_file_paths(const std::string& build_id) const;
  const Binary* open_if_right(const std::string& path, const std::string& build_id);

  const BinaryOptions& options_;
  std::string root_;
  BinaryCache binaries_;
  std::vector<const Binary*> named_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, Found> found_;
};

}  // namespace limn::cli
