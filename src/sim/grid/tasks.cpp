#include "sim/grid/tasks.h"

#include <algorithm>

namespace limn::sim {
namespace {

uint64_t first_arrival(const Arrivals& arrivals, uint32_t directions) {
  uint64_t first = never;
  for (uint32_t direction = 0; direction < direction_count; ++direction) {
    first = (directions >> direction & 1) != 0 ? std::min(first, arrivals[direction]) : first;
  }
  return first;
}

}  // namespace

Tasks::Tasks(std::span<const debuginfo::DeclaredTask> declared) {
  using enum debuginfo::TaskStatus;
  for (const debuginfo::DeclaredTask& task : declared) {
    states_.push_back({.declared = &task,
                       .is_active = task.status == active || task.status == active_block,
                       .is_blocked = task.status == block || task.status == active_block});
  }
}

bool Tasks::change(Address entry, Change change) {
  for (State& state : states_) {
    if (state.declared->entry != entry) {
      continue;
    }
    if (change == Change::activate) {
      state.is_active = true;
    } else {
      state.is_blocked = change == Change::block;
    }
    return true;
  }
  return false;
}

// Words that arrive together go by the order of their handlers in the source, and not by their
// directions, so that a layout's mirror image behaves alike.
std::optional<Tasks::Choice> Tasks::choose(uint64_t now, const Arrivals& arrivals) const {
  Choice handler{.is_for_word = true, .rivals_until = never};
  std::optional<uint32_t> active;
  for (uint32_t task = 0; task < states_.size(); ++task) {
    const State& state = states_[task];
    if (state.is_blocked) {
      continue;
    }
    active = !active && state.is_active ? task : active;
    const uint32_t directions = state.ran_at != progress_ ? state.declared->directions : 0;
    handler.rival_directions |= directions;
    if (const uint64_t arrival = first_arrival(arrivals, directions);
        arrival < handler.rivals_until) {
      handler.task = task;
      handler.rivals_until = arrival;
    }
  }
  if (active && handler.rivals_until > now) {
    return Choice{.task = *active,
                  .start = now,
                  .rival_directions = handler.rival_directions,
                  .rivals_until = now};
  }
  handler.start = std::max(now, handler.rivals_until);
  return handler.start != never ? std::optional(handler) : std::nullopt;
}

Address Tasks::start(const Choice& choice) {
  State& state = states_[choice.task];
  if (choice.is_for_word) {
    state.ran_at = progress_;
  } else {
    state.is_active = false;
    ++progress_;
  }
  return state.declared->entry;
}

uint32_t Tasks::handled_directions() const {
  uint32_t directions = 0;
  for (const State& state : states_) {
    directions |= state.is_blocked ? 0 : state.declared->directions;
  }
  return directions;
}

std::vector<Address> Tasks::held_back(const Arrivals& arrivals) const {
  std::vector<Address> entries;
  for (const State& state : states_) {
    if (state.is_blocked &&
        (state.is_active || first_arrival(arrivals, state.declared->directions) != never)) {
      entries.push_back(state.declared->entry);
    }
  }
  return entries;
}

}  // namespace limn::sim
