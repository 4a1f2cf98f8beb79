#pragma once

#include "arch/gdb_target.h"
#include "gdb/signals.h"

namespace limn::gdb {

// Why a program has stopped, as gdb wants to hear it.
struct Halt {
  bool is_plain() const { return signal == Signal::trap && reason.empty(); }

  query::TileId tile;
  Signal signal = Signal::trap;
  std::string reason;   // Fields of the stop reply, such as `watch:1000;`.
  std::string message;  // For the user.
};

// Makes a timeline behave as the processor would under a debugger. Its calls throw `Error`.
class Debuggee {
 public:
  // The timeline and the target outlive it.
  Debuggee(query::Timeline& timeline, const arch::GdbTarget& target)
      : timeline_(timeline), target_(target) {}

  void set_breakpoint(Address address, bool is_set);
  void add_watch(query::Watch watch);
  void remove_watch(const query::Watch& watch);

  Halt step(query::TileId tile, query::Direction direction);

  // Steps back once, or past an epilogue from which gdb could not unwind.
  Halt step_back_for_unwinding(query::TileId tile);

  // Steps forward once, and then on for as long as the tile is in `code`.
  Halt step_within(query::TileId tile, Range code);

  // With `only`, no other tile's breakpoints and faults count.
  Halt resume(query::Direction direction, std::optional<query::TileId> only);

 private:
  Halt run(const query::Triggers& triggers, query::Timeline::Course course);
  bool is_reported(query::TileId tile);
  std::string describe_unseen_write(const query::Event& event);
  Halt report(const query::Event& event, query::Direction direction);
  Halt report_end(query::TileId tile, query::Direction direction);

  query::Timeline& timeline_;
  const arch::GdbTarget& target_;
  query::Triggers triggers_;
  // gdb lifts all watchpoints to step over an access, and each gets its tile back afterwards.
  bool is_at_watch_ = false;
  std::vector<query::Watch> lifted_;
  std::optional<std::pair<query::TileId, uint64_t>> last_fault_;  // Its tile and its step.
};

}  // namespace limn::gdb
