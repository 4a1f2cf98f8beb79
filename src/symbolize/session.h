#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/host/error.h"
#include "symbolize/folded.h"
#include "symbolize/gpu_code.h"
#include "symbolize/module.h"
#include "symbolize/read_ahead.h"
#include "symbolize/variable_index.h"

namespace limn::symbolize {

// A session is one open binary, for programs that have a heap and threads. It owns the module, all
// that the module borrows, and the indexes that are built on it.
class Session {
 public:
  struct Options {
    std::vector<std::string> debug_folders;  // These are searched before the system's folder.
    bool searches_system_folder = true;
    std::string package_path;       // The DWARF package, if it is not beside the binary.
    std::optional<Bytes> contents;  // The file's bytes, if the caller keeps them mapped.
    std::string arch;               // The architecture to read from a universal file.
    CodeChoice choice;
    // An index may answer, and the path may be that of one. Such frames have no entries.
    bool takes_index = false;
    object::Decompressors decompressors = object::built_in_decompressors();
    Demangler cxx_demangler = demangle_with_runtime;
    object::Fetcher* fetcher = nullptr;
    // This function gets each fault that is found after opening, as `file: message`. Any thread
    // may call it, but only one does at a time.
    std::function<void(Severity, const std::string&)> on_report;
  };

  static std::expected<std::unique_ptr<Session>, Error> open(const std::string& path,
                                                             Options options);

  const std::string& path() const { return path_; }
  const CodeChoice& choice() const { return options_.choice; }
  const Module& module() const { return *module_; }
  const GpuCode& gpu_code() const { return *gpu_code_; }
  const VariableIndex& variables() const { return *variables_; }
  const FoldedFunctions& folded() const { return *folded_; }

  // Returns the places in the chosen code that `NAME` or `NAME+OFFSET` can mean.
  std::expected<std::vector<ModuleAddress>, Error> find(std::string_view name) const {
    return gpu_code_->find(name, options_.choice);
  }

  // Starts decompressing on other threads. A later call may widen the extent, but two threads must
  // not call it at once.
  void read_ahead(ReadAhead::Extent extent);

  // Throws `Error` if no answer can be trusted, because memory has run out or the file has proved
  // corrupt. The code for a corrupt file is `already_reported`, since `on_report` got the cause.
  void check_sound() const;

  // Returns whether any of the debug info has proved missing or damaged so far.
  bool has_warned() const { return reports_.has_any(); }

  // Returns whether the binary or a debug file has been written to since it was opened. Such a file
  // no longer has the bytes that earlier answers came from.
  bool is_overwritten() const { return !arena_.find_overwritten_file().empty(); }

  // Throws an `Error` that names the overwritten file, if there is one.
  void check_not_overwritten() const;

 private:
  class Reports final : public Reporter {
   public:
    explicit Reports(const Options& options) : options_(options) {}
    void report(Severity severity, std::string_view file, std::string_view message) override;
    bool has_error() const { return has_error_; }
    bool has_any() const { return has_any_; }

   private:
    const Options& options_;
    std::mutex mutex_;
    std::atomic<bool> has_error_ = false;
    std::atomic<bool> has_any_ = false;
  };

  Session(std::string path, Options options);

  Expected<const Module*> open_module();

  std::string path_;
  Options options_;
  std::vector<std::string_view> debug_folders_;
  Arena arena_;
  Reports reports_;
  object::Environment environment_;
  const Module* module_ = nullptr;
  std::optional<GpuCode> gpu_code_;
  std::optional<VariableIndex> variables_;
  std::optional<FoldedFunctions> folded_;
  std::optional<ReadAhead::Extent> extent_;
  std::optional<ReadAhead> read_ahead_;
};

}  // namespace limn::symbolize
