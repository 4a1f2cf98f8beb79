#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "base/core/bytes.h"

namespace limn::trace {

// The FPU's lines have no address. This follows the instructions that the core has handed over, and
// the loops that `frep` makes of them, to tell which one the FPU issues next.
class SnitchSequencer {
 public:
  struct Issue {
    Address pc = 0;
    uint32_t bits = 0;
    bool is_repeat = false;
  };

  // Both take the core's instructions in their order. `repeats` is the value of `frep`'s register.
  void add_instruction(Address pc, uint32_t bits);
  void add_loop(uint32_t bits, uint64_t repeats);

  // Returns nothing if none is waiting.
  std::optional<Issue> take_issue();

  // Returns whether an instruction that has been issued may be issued again.
  bool is_in_loop() const { return !open_.empty(); }

 private:
  struct Loop {
    size_t length = 0;
    uint64_t repeats = 0;
    size_t start = 0;
  };

  struct Entry {
    Issue issue;
    std::vector<Loop> loops;  // Those that start with it, the outermost first.
  };

  std::deque<Entry> entries_;
  size_t next_ = 0;
  std::vector<Loop> open_;
  std::vector<Loop> announced_;  // They start with the next instruction that is added.
  Loop of_each_;                 // `frep.i` repeats each of so many further instructions by itself.
};

}  // namespace limn::trace
