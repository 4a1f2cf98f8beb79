#pragma once

#include "query/session.h"
#include "query/values/origin.h"

namespace limn::query {

// A value, and the formula by which it came from other variables.
struct ValueNode {
  std::string name;  // As the source has it, such as `c[1][2]`.
  TileId tile;
  Value value;

  // The rest is only for a node within the depth that was asked for.
  std::optional<KeptStep> step;   // The one that put the value there.
  std::string formula;            // A variable on another tile is written `b[2][1]@(1,0)`.
  std::string remark;             // Why it has no formula, or why that may be wrong.
  std::vector<ValueNode> inputs;  // The variables of the formula, each once.
};

struct TreeLimits {
  static constexpr uint64_t most_depth = 64;
  static constexpr uint64_t most_terms = 10'000;

  uint64_t depth = 1;  // How many levels of variables have a formula.
  uint64_t terms = 3;  // How many terms of a loop's sum are shown.
};

// A formula goes through registers, messages and a function's own stack, and stops at variables.
// Throws `Error`.
ValueNode tree_of(Session& session, const AskedValue& asked, const TreeLimits& limits);

}  // namespace limn::query
