#include "sim/tasks.h"

namespace limn::sim {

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

std::optional<Address> Tasks::take_next(uint32_t waiting) {
  for (State& state : states_) {
    if (!state.is_blocked && (state.declared->directions & waiting) != 0 &&
        state.ran_at != progress_) {
      state.ran_at = progress_;
      return state.declared->entry;
    }
  }
  for (State& state : states_) {
    if (!state.is_blocked && state.is_active) {
      state.is_active = false;
      ++progress_;
      return state.declared->entry;
    }
  }
  return std::nullopt;
}

uint32_t Tasks::handled_directions() const {
  uint32_t directions = 0;
  for (const State& state : states_) {
    directions |= state.is_blocked ? 0 : state.declared->directions;
  }
  return directions;
}

std::vector<Address> Tasks::held_back(uint32_t waiting) const {
  std::vector<Address> entries;
  for (const State& state : states_) {
    if (state.is_blocked && (state.is_active || (state.declared->directions & waiting) != 0)) {
      entries.push_back(state.declared->entry);
    }
  }
  return entries;
}

}  // namespace limn::sim
