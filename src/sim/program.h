#pragma once

#include <memory>

#include "debuginfo/from_binary/declared_tasks.h"
#include "rundir/memory_map.h"
#include "sim/checks/maths_functions.h"
#include "sim/core/quick_code.h"
#include "symbolize/session.h"

namespace limn::sim {

// One compiled kernel, with its debug info. All threads share it.
class Program {
 public:
  // Throws `Error`.
  Program(std::unique_ptr<symbolize::Session> session, rundir::KernelMap map);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const symbolize::Module& module() const { return session_->module(); }
  const rundir::KernelFile& file() const { return file_; }
  const rundir::KernelMap& map() const { return map_; }
  std::span<const debuginfo::DeclaredTask> tasks() const { return tasks_; }
  const Code& code() const { return code_; }
  const Marks& marks() const { return marks_; }
  const QuickCode& quick_code() const { return quick_code_; }
  const MathsFunctions& maths_functions() const { return maths_functions_; }

  // Returns the name of the function at the address, or else the address in hex.
  std::string name_at(Address address) const;

 private:
  std::unique_ptr<symbolize::Session> session_;
  rundir::KernelFile file_;
  rundir::KernelMap map_;
  std::vector<debuginfo::DeclaredTask> tasks_;
  Code code_;
  Marks marks_;
  QuickCode quick_code_;
  MathsFunctions maths_functions_;
};

}  // namespace limn::sim
