#pragma once

#include "arch/gdb_target.h"
#include "query/timeline/timeline.h"

// What gdb is told of a trace's registers and tiles.
namespace limn::gdb {

// Throws `Error` if gdb cannot be told the trace's processor.
arch::GdbTarget target_of(const query::Run& run);

// limn.gdb and the stub talk through two registers, since gdb shows nothing of that.
struct StubRegisters {
  uint64_t moved_thread = 0;   // `limn_thread` is the one that gdb should choose.
  bool steps_exactly = false;  // `limn_exact` is set for the user's steps by instruction.
};

// Beside the processor's registers it has `step`, `time`, `tile_x`, `tile_y` and the stub's.
std::string describe_target(const arch::GdbTarget& target);

// Returns the registers in that order.
std::string describe_registers(const arch::GdbTarget& target, query::Timeline& timeline,
                               query::TileId tile, const StubRegisters& own);

uint64_t number_of_exactness_register(const arch::GdbTarget& target);

// The threads are numbered from 1.
std::string describe_threads(std::span<const query::TileId> tiles);

}  // namespace limn::gdb
