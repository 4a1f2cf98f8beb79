#pragma once

#include <array>
#include <memory>

#include "rundir/paged_memory.h"
#include "sim/checks/tile_shadows.h"
#include "sim/grid/history.h"
#include "sim/grid/tasks.h"
#include "sim/program.h"
#include "sim/record/step_log.h"

namespace limn::sim {

constexpr uint32_t opposite(uint32_t direction) {
  return (direction + 2) % direction_count;
}

// The numbers of the `ecall`s in runtime/start.s.
enum Request : uint16_t { end_task = 93, end_tile = 94, abort_tile = 1000, fail_assert = 1001 };

// Why a tile has not finished.
struct Reason {
  std::string text;
  std::string kind;  // The same text for all tiles that fail in this way, without their numbers.
};

// What a check has found.
struct Finding {
  Reason reason;
  std::optional<Stack> stack;  // It has one if that is not where the tile has stopped.
};

struct Fault {
  enum class Kind : uint8_t {
    bad_load,             // `value` is the address.
    bad_store,            // `value` is the address.
    bad_jump,             // `value` is the address.
    misaligned_atomic,    // `value` is the address.
    illegal_instruction,  // `value` is its bits.
    breakpoint,           // A failed `LIMN_DEVICE_ASSERT` ends in one.
    failed_c_assert,      // `value` is the address of the condition's text.
    aborted,
    bad_status,   // `value` is what `main` returned, or `exit` was given.
    bad_request,  // `value` is the number that `ecall` was given.
    no_receiver,  // `value` is the direction.
    no_sender,    // `value` is the direction.
    bad_direction,
    not_a_task,  // `value` is the address.
    finding,
  };

  Kind kind = Kind::aborted;
  uint32_t value = 0;
};

struct Tile {
  enum class State : uint8_t {
    absent,
    ready,  // The tile that is running is also ready.
    sending,
    receiving,
    choosing,  // What it runs next depends on whether a word is still to come.
    idle,      // It has nothing to do until a word comes for a handler.
    finished,
    faulted,
    at_limit,
  };

  State state = State::absent;
  uint8_t direction = 0;   // The direction in which it waits.
  uint8_t neighbours = 0;  // A bit for each direction.
  bool is_between_tasks = false;
  uint32_t index = 0;
  uint32_t op = 0;        // The index of the next op that it has to complete.
  int32_t allowance = 0;  // How much it may still do before the other tiles have had their turns.
  uint64_t steps = 0;     // How many instructions it has completed.
  uint64_t waited = 0;
  uint64_t next_start = 0;  // While it is choosing: when it goes on, unless a word comes first.
  const Program* program = nullptr;
  rundir::PagedMemory* memory = nullptr;

  // It has these from its start to its end, and the others only if the run asks for them.
  std::unique_ptr<Registers> registers;
  std::unique_ptr<TileShadows> shadows;
  std::unique_ptr<StepLog> log;
  std::unique_ptr<MathsCall> maths_call;
  std::unique_ptr<History> history;

  Tasks tasks;
  rundir::PagedMemory prints;
  Fault fault;
  std::unique_ptr<Finding> finding;

  bool has_started() const { return memory != nullptr; }
  bool is_waiting() const { return state == State::sending || state == State::receiving; }
  bool has_ended() const { return state >= State::finished; }
  const Op& next_op() const { return program->code()[op]; }

  // An instruction takes one unit of time.
  uint64_t time() const { return steps + waited; }
  void wait_until(uint64_t later) { waited = std::max(time(), later) - steps; }

  void fail(Fault::Kind kind, uint32_t value = 0) {
    state = State::faulted;
    fault = {.kind = kind, .value = value};
  }

  void fail(Finding found) {
    fail(Fault::Kind::finding);
    finding = std::make_unique<Finding>(std::move(found));
  }
};

}  // namespace limn::sim
