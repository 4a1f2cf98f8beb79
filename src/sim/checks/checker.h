#pragma once

#include "sim/tile.h"

namespace limn::sim {

// Follows pointers and unset values through the steps that are not plainly right, and finds the
// faults in them. Its tiles have their shadows. A call that returns false has stopped the tile.
class Checker {
 public:
  // The reader outlives it.
  explicit Checker(StackReader& stacks) : stacks_(stacks) {}

  // Gives the tile its shadows.
  static void start(Tile& tile);

  // Call these before the op changes anything.
  static bool admits_access(Tile& tile, const Op& op);
  bool admits_branch(Tile& tile, const Op& op);
  static bool admits_jump(Tile& tile, const Op& op);

  // `use` says what is done with the `size` low bytes of the register, as in `is sent`.
  static bool admits_output(Tile& tile, uint32_t number, uint32_t size, std::string_view use);

  // These note what an op does, before its register is written.
  static void note_calculation(Tile& tile, const Op& op);
  static void note_load(Tile& tile, const Op& op);
  void note_store(Tile& tile, const Op& op, Shadow value);
  void note_atomic(Tile& tile, const Op& op, uint32_t before, bool stores);

  static void note_step_done(Tile& tile);

  // Stops a tile that has done all its work, if it has left an unset value in a global variable.
  static void check_globals(Tile& tile);

 private:
  uint32_t suspect(Tile& tile, Suspicion::Kind kind, uint32_t origin);

  StackReader& stacks_;
};

}  // namespace limn::sim
