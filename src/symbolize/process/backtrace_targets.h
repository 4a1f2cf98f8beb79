#pragma once

#include <span>
#include <string>

#include "symbolize/process/backtrace_files.h"
#include "symbolize/process/target.h"

namespace limn::symbolize {

// This class finds the instruction that each frame of a saved backtrace stands for. It must get the
// frames in the log's order, since one can show that a later one is no return address.
class BacktraceTargets {
 public:
  // The arguments are those of `BacktraceFiles`.
  BacktraceTargets(std::span<const std::string> names, std::string root, BinaryCache& binaries)
      : files_(names, std::move(root), binaries) {}

  Target find(const BacktraceLine& line);

 private:
  void check_frame_without_build_id(const BacktraceLine& line, Target& target);

  // These move the target into its call, if it is at a return address.
  void adjust_glibc_frame(const BacktraceLine& line, Target& target);
  void adjust_kernel_frame(const BacktraceLine& line, Target& target);

  BacktraceFiles files_;
  bool follows_signal_ = false;
  ModuleAddress kernel_fault_;  // The last program counter that a kernel's log has labelled.
};

}  // namespace limn::symbolize
