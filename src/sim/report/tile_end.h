#pragma once

#include "base/core/cursor.h"
#include "base/core/sink.h"
#include "sim/grid/fabric.h"

namespace limn::sim {

// All that the report and the prints need of one tile. The rank that ran it sends this to the
// first.
struct TileEnd {
  // The word that arrived first of those that the tile has not received.
  struct OldestWord {
    uint32_t direction = 0;
    uint64_t time = never;
    uint32_t sent_from = 0;
  };

  uint32_t index = 0;
  rundir::TileState state = rundir::TileState::finished;
  uint64_t steps = 0;
  uint64_t waited = 0;

  // These are for a tile that has not finished.
  Reason reason;
  Stack stack;
  bool is_stack_earlier = false;
  bool is_at_breakpoint = false;  // Its prints may say which assert has failed.
  bool is_sending = false;
  uint32_t direction = 0;

  uint64_t unreceived_words = 0;
  OldestWord oldest_word;
  std::vector<uint32_t> held_back;  // The entries of the tasks that are ready but blocked.

  std::string prints;  // The print buffer, as far as it is used. Its header is sound.

  // These are for a run that keeps a history. A watched tile has a digest for each of its
  // variables, and any other one for them all.
  bool has_history = false;
  History history;
  std::vector<uint64_t> variable_digests;
};

TileEnd describe_end(const Tile& tile, const Fabric& fabric, StackReader& stacks);

void write_tile_end(TileEnd end, Sink& out);

// Reads the ends that were written, in their order.
class TileEnds {
 public:
  explicit TileEnds(std::string_view written) : cursor_(as_bytes(written), ByteOrder::little) {}

  std::optional<TileEnd> next();

 private:
  Cursor cursor_;
};

}  // namespace limn::sim
