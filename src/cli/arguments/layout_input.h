#pragma once

#include "cli/command.h"
#include "layout/layout_file.h"
#include "rundir/update.h"

namespace limn::cli {

// A layout and the options with which it is built, for `limn build` and `limn run`.
class LayoutInput {
 public:
  // With `current_code`, the caller sees to the values that were set.
  enum class Need : uint8_t { fresh_build, current_build, current_code };

  struct Built {
    std::unique_ptr<rundir::Update> update;  // It still holds the run directory.
    rundir::Manifest earlier;
  };

  void add_to(Usage& usage);

  // Builds the layout at `path`.
  //
  // A current build is left as it is, and one that is out of date keeps the values that were set in
  // it. It is for a run, so it stays staged if it would replace results before that run has any.
  Built build(const std::string& path, Need need) const;

  // Takes a run directory as it is. If an output was named, that gets a copy of its build and its
  // set values, which stays staged as a build for a run does.
  Built take_built(const std::string& path) const;

 private:
  layout::Overrides read_overrides() const;

  std::string directory_;
  std::vector<std::string> settings_;
  std::vector<std::string> flags_;
  bool dumps_ir_ = false;
};

}  // namespace limn::cli
