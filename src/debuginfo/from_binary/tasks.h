#pragma once

#include <optional>
#include <vector>

#include "debuginfo/from_binary/control_flow.h"
#include "debuginfo/from_binary/entry_set.h"
#include "debuginfo/model/model.h"

namespace limn::debuginfo {

// Where a program's work starts, and whose each function is.
struct TaskPlan {
  struct Start {
    std::string_view name;
    Address address = 0;
    TaskStatus status = TaskStatus::active;
  };

  std::vector<Start> tasks;  // A task's id is its index.
  std::vector<Start> handlers;
  std::optional<Address> users_main;  // In Rust and Fortran, `main` itself is the compiler's.
  // For each function, the one task that reaches it by direct calls and jumps.
  std::vector<std::optional<int64_t>> owners;
};

// `mains` are the entries of the functions that the debug info marks as a program's main one.
TaskPlan plan_tasks(const symbolize::Module& module, const CodeMap& map, const ControlFlow& flow,
                    const EntrySet& mains);

}  // namespace limn::debuginfo
