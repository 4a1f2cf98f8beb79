#pragma once

#include <map>

#include "sim/checks/propagation.h"
#include "sim/stack.h"

namespace limn::sim {

// Where the two ways of a branch on an unset value meet. What differs between them is unset there.
struct Join {
  struct UnsetBits {
    uint32_t place = 0;  // A register's number, or the address of a word on the stack.
    uint32_t bits = 0;
  };

  uint64_t steps = 0;  // How many steps the way that is taken has, with the branch.
  std::vector<UnsetBits> registers;
  std::vector<UnsetBits> words;
};

// Something that an unset value did, which is a fault only if it later turns out to matter.
struct Suspicion {
  enum class Kind : uint8_t { decided_branch, stored_in_global };

  Kind kind = Kind::decided_branch;
  uint32_t variable = 0;
  Stack stack;
};

// All that the checks keep for one tile.
struct TileShadows {
  explicit TileShadows(size_t memory_size) : memory(memory_size) {}

  // Returns whether the tile must go one step at a time, or stop at each jump.
  bool watches_steps() const { return join.steps != 0; }
  bool watches_jumps() const { return arithmetic_origin != 0; }

  RegisterShadows registers{};
  ShadowMemory memory;

  // An origin beyond the variables' numbers counts these. Each is kept once for an instruction,
  // its caller and a variable.
  std::vector<Suspicion> suspicions;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> suspicion_origins;

  // The tile is between a branch on an unset value and this join, whose steps count down.
  Join join;
  uint32_t join_origin = 0;

  // An unset value has decided something in the arithmetic function that the tile is in.
  uint32_t arithmetic_origin = 0;
};

}  // namespace limn::sim
