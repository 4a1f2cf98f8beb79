#pragma once

#include <optional>

#include "summary/questions/questions.h"

namespace limn::summary {

// What some code does to a variable or a member. A pointer is told from the data that it leads to.
struct DataUse {
  enum class Use : uint8_t { no, guessed, yes };

  // To read a pointer on the way to the data is not to read the data. To write it counts.
  Use read = Use::no;
  Use written = Use::no;
  bool is_indirect = false;  // Also what it points to is needed.

  // These are of the pointer alone, and of the data alone.
  Use pointer_read = Use::no;
  Use pointer_written = Use::no;
  Use data_read = Use::no;
  Use data_written = Use::no;
};

struct OffloadMember : DataUse {
  std::string path;  // As it comes after the variable's name.
  Index member = none;
};

struct OffloadVariable : DataUse {
  Index variable = none;
  std::vector<OffloadMember> members;  // By path.
  bool uses_other_members = false;     // It is used as a whole, or by members that are not known.
};

struct Obstacle {
  enum class Kind : uint8_t {
    input_output,
    recursion,
    pointer_call,
    virtual_call,
    no_summary,
    allocation,
    exit,
    host_only,
    thread_private
  };

  Kind kind = Kind::no_summary;
  Index function = none;  // In which it is.
  uint32_t line = 0;
  Index callee = none;  // None for a call through a pointer, and for what is no call.
  Index variable = none;
  std::optional<Allocation::Kind> allocation;  // It is set for one that the compiler adds.
};

std::string_view name_of(Obstacle::Kind kind);

// All that must exist on a device for some code to run there.
struct Offload {
  std::vector<Related> functions;  // Those with summaries.
  std::vector<Index> intrinsics;
  std::vector<Index> library;              // C++'s, from system headers.
  std::vector<OffloadVariable> variables;  // Those with static storage, and its hosts'.
  std::vector<OffloadVariable> locals;     // A loop's, or a function's parameters.
  std::vector<Obstacle> obstacles;
  Gaps gaps;  // If `library` has functions, the last gap is that their needs are not listed.
};

Offload plan_offload(const Program& program, Code code);

}  // namespace limn::summary
