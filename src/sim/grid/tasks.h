#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "debuginfo/from_binary/declared_tasks.h"
#include "limn/device/tile.h"

namespace limn::sim {

constexpr uint32_t direction_count = LIMN_DETAIL_DIRECTIONS;
constexpr uint64_t never = UINT64_MAX;

// When the first word in the queue from each direction arrives, or `never` for an empty queue.
using Arrivals = std::array<uint64_t, direction_count>;

// The declared tasks and handlers of one tile. Sets of directions have a bit for each.
class Tasks {
 public:
  enum class Change : uint8_t { activate, block, unblock };

  struct Choice {
    uint32_t task = 0;  // Its index among those declared.
    bool is_for_word = false;
    uint64_t start = 0;
    // A word from one of these directions would be handled first, if it arrived by that time.
    uint32_t rival_directions = 0;
    uint64_t rivals_until = 0;
  };

  Tasks() = default;
  explicit Tasks(std::span<const debuginfo::DeclaredTask> declared);

  // Changes the task or handler that starts at `entry`. Returns false if there is none.
  bool change(Address entry, Change change);

  void note_word_received() { ++progress_; }

  // Makes sure that none runs again.
  void end() { states_.clear(); }

  // Returns what is to run next: the handler of the first word that has arrived, or else the first
  // task that is active, or else the handler of the next word to arrive.
  std::optional<Choice> choose(uint64_t now, const Arrivals& arrivals) const;

  // Notes that it runs, and returns its entry.
  Address start(const Choice& choice);

  // Returns the directions from which a word would make a handler ready.
  uint32_t handled_directions() const;

  // Returns the entries of the tasks and handlers that are blocked, and would otherwise be ready.
  std::vector<Address> held_back(const Arrivals& arrivals) const;

 private:
  struct State {
    const debuginfo::DeclaredTask* declared = nullptr;
    bool is_active = false;
    bool is_blocked = false;
    uint64_t ran_at = 0;  // The progress when it last ran as a handler.
  };

  std::vector<State> states_;
  // A handler may leave its word for a task. It runs again only when this has grown, or it would
  // run forever.
  uint64_t progress_ = 1;
};

}  // namespace limn::sim
