#pragma once

#include "summary/questions/questions.h"

namespace limn::summary {

struct OffloadVariable {
  enum class Use : uint8_t { no, guessed, yes };

  Index variable = none;
  Use read = Use::no;
  Use written = Use::no;
  bool is_indirect = false;  // Also what it points to is needed.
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
    host_only
  };

  Kind kind = Kind::no_summary;
  Index function = none;  // In which it is.
  uint32_t line = 0;
  Index callee = none;  // None for a call through a pointer.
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
