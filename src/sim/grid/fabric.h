#pragma once

#include <deque>
#include <optional>
#include <set>
#include <span>

#include "rundir/grid.h"
#include "sim/tile.h"

namespace limn::sim {

// A word in a queue.
struct QueuedWord {
  uint64_t time = 0;  // When it arrives. Once it is received: when its place is free again.
  uint32_t value = 0;
  uint32_t sent_from = 0;  // The address of the instruction that sent it.
};

// Tells a tile of another fabric that a word was sent to it, or that one of its words was received.
struct Letter {
  uint32_t tile = 0;
  uint16_t direction = 0;  // The direction in which that tile has the other.
  uint16_t has_word = 0;
  QueuedWord word;
};

// Some tiles with consecutive indexes: the queues between them, their times, and the order in which
// the host runs them.
//
// Nothing that a tile can see depends on that order. A receive is at the later of the tile's time
// and the word's arrival, and a send at the later of the tile's time and the time when its place in
// the queue became free. Only the choice of a tile's next task needs to know that no earlier word
// is still to come, and the tile is put aside until that is certain.
class Fabric {
 public:
  // All tiles that have a kernel start out ready. With a `jitter` seed, words are delayed further.
  Fabric(const rundir::Grid& grid, Range tiles, std::optional<uint64_t> jitter);

  const rundir::GridSettings& settings() const { return settings_; }
  std::span<Tile> tiles() { return tiles_; }
  std::span<const Tile> tiles() const { return tiles_; }

  bool has_ready() const { return !woken_.empty() || !ready_.empty(); }

  struct Turn {
    Tile* tile = nullptr;
    uint32_t steps = 0;
  };

  // Takes one of the ready tiles, which is given back with the work that it has done.
  Turn take_turn();
  void end_turn(Tile& tile, uint32_t work);

  // If these cannot be done now, they leave the tile waiting or faulted.
  bool send(Tile& tile, uint32_t direction, uint32_t word);
  std::optional<uint32_t> receive(Tile& tile, uint32_t direction);

  // Returns the entry of what a tile that is between tasks runs now. Otherwise the tile is no
  // longer ready.
  std::optional<Address> start_next_task(Tile& tile);

  // The letters for other fabrics gather here.
  std::vector<Letter>& letters() { return letters_; }
  void deliver(const Letter& letter);

  // These return the earliest time at which a tile that is choosing, or any tile, could send a word
  // without getting one first.
  uint64_t earliest_choice() const { return choosing_.empty() ? never : choosing_.begin()->first; }
  uint64_t earliest_action() const;

  // Says that no tile of any fabric will send a word before this time.
  void set_horizon(uint64_t time);

  Arrivals arrivals_at(const Tile& tile) const;
  uint32_t count_queued(const Tile& tile, uint32_t direction) const;
  // The queue from that direction has a word.
  const QueuedWord& first_queued(const Tile& tile, uint32_t direction) const;

  // Gives the tile its print buffer, if it has none.
  rundir::PagedMemory& prints_of(Tile& tile);
  size_t print_buffer_size() const { return LIMN_PRINT_BUFFER_BYTES(settings_.print_buffer); }

 private:
  // The words from one neighbour, in a ring. Where the two tiles are of different fabrics, each
  // has a copy, which the letters keep up to date.
  struct Queue {
    QueuedWord* words = nullptr;  // It is null until the first word is sent.
    uint32_t first = 0;
    uint32_t count = 0;
    uint64_t last_arrival = 0;
  };

  Tile* find_tile(uint32_t index);
  size_t queue_number(uint32_t tile, uint32_t direction) const;
  QueuedWord& next_place(Queue& queue);
  void remove_first(Queue& queue, uint64_t time) const;
  uint64_t delay_of(const Tile& tile, uint32_t direction) const;
  void wake(Tile& tile);
  void note_word(Tile& receiver, uint32_t direction);
  void note_room(Tile& sender, uint32_t direction);
  bool is_certain(const Tile& tile, const Tasks::Choice& choice, const Arrivals& arrivals);

  rundir::GridSettings settings_;
  std::optional<uint64_t> jitter_;
  uint32_t first_tile_;
  std::vector<Tile> tiles_;
  std::vector<Queue> queues_;  // By receiver and direction, with a further row at each end.
  std::deque<Tile*> woken_;
  std::deque<Tile*> ready_;
  std::set<std::pair<uint64_t, uint32_t>> choosing_;  // By their next starts, and their indexes.
  uint64_t horizon_ = 0;
  std::vector<Letter> letters_;
  std::vector<uint8_t> empty_print_buffer_;
  Arena arena_;
};

inline uint32_t neighbour_of(uint32_t tile, uint32_t direction, uint32_t grid_width) {
  const uint32_t distance = direction == LIMN_NORTH || direction == LIMN_SOUTH ? grid_width : 1;
  return direction == LIMN_EAST || direction == LIMN_SOUTH ? tile + distance : tile - distance;
}

}  // namespace limn::sim
