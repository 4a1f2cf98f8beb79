#pragma once

#include <map>
#include <optional>
#include <span>

#include "symbolize/process/backtrace_line.h"
#include "symbolize/process/binary_cache.h"

namespace limn::symbolize {

// This class finds the files of the frames in a saved backtrace. A file counts only if it has the
// build id that the frame gives.
class BacktraceFiles {
 public:
  using Found = std::expected<const Session*, Error>;

  // The binaries in `names` are tried first. A frame's own path is looked for under `root`.
  // Throws `Error` if one of `names` cannot be opened.
  BacktraceFiles(std::span<const std::string> names, std::string root, BinaryCache& binaries);

  const Found& find(const BacktraceLine& line);

  // Returns whether the user chose the file, by its name or by giving a root.
  bool is_chosen(const Session& binary) const;

 private:
  struct Wanted {
    std::string module;
    std::string build_id;
    bool is_kernel = false;

    auto operator<=>(const Wanted&) const = default;
    bool has_the_name_of(std::string_view path) const;
  };

  Found search(const Wanted& wanted);
  std::vector<std::string> named_paths(const Wanted& wanted) const;
  std::vector<std::string> kernel_paths(const std::string& module);
  std::vector<std::string> index_paths(std::string_view module) const;
  std::vector<std::string> only_program() const;
  bool are_one_build(std::span<const std::string> paths) const;
  Error explain_absence(const Wanted& wanted) const;

  std::vector<std::string> names_;
  std::string root_;
  BinaryCache& binaries_;
  std::optional<std::multimap<std::string, std::string>> kernel_files_;
  std::map<Wanted, Found> found_;
};

}  // namespace limn::symbolize
