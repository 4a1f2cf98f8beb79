#pragma once

#include <map>

#include "dwarf/frame_rules.h"
#include "rundir/report.h"

namespace limn::sim {

class Program;
struct Tile;

// Where a tile is, and where each call returns to. The middle of a deep stack is only counted.
struct Stack {
  std::vector<uint32_t> addresses;
  uint64_t omitted = 0;

  auto operator<=>(const Stack&) const = default;
};

// Unwinds tiles, and remembers the rules that it has looked up.
class StackReader {
 public:
  // The tile has its registers, as they are at the instruction at `start`.
  Stack read(const Tile& tile, uint32_t start);

 private:
  struct Known {
    dwarf::FrameRules rules;
    Range function;
  };

  const std::optional<Known>& look_up(const Program& program, Address address);

  std::map<std::pair<const Program*, Address>, std::optional<Known>> known_;
};

// Returns the stack's frames, with inlined calls, and without the functions of Limn's own headers
// and runtime.
std::vector<rundir::ReportFrame> resolve_stack(const Program& program, const Stack& stack,
                                               TextPool& texts);

}  // namespace limn::sim
