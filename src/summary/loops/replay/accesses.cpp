// The replayer's part for loading and storing.

#include <algorithm>
#include <ranges>

#include "summary/loops/replay/regions.h"
#include "summary/loops/replay/replayer.h"

namespace limn::summary::loops {
namespace {

// A function with more of them forgets the oldest, which only makes it know less.
constexpr size_t most_sure_writes = 512;
constexpr size_t most_tried_covers = 32;  // For one read.

}  // namespace

// The scalars of a callee and the compiler's own are no one's concern.
Event* Replayer::add_access(Event::Kind kind, const Place& place) {
  const Root& root = place.path->root;
  const bool is_named = root.kind == Root::Kind::variable &&
                        (!root.is_callees || following_ == Following::all_callees);
  const bool is_passing = !is_named && root.kind != Root::Kind::heap &&
                          place.path->last_target == nullptr &&
                          (place.path->parent == nullptr || place.path->step->is_hidden_member());
  Event* event = is_passing ? nullptr : add_event(kind);
  if (event != nullptr) {
    event->path = place.path;
    event->spelled = place.spelled;
    event->held_since = place.held_since;
    event->is_by_static_name = place.is_by_static_name;
  }
  return event;
}

Index Replayer::find_cover(const Path* path) const {
  Index since = none;
  std::optional<Prover> prover;
  size_t proof_count = 0;
  for (const SureWrite* write : state_.sure_writes | std::views::reverse) {
    if (write->region->storage != path->storage || (since != none && write->since <= since)) {
      continue;
    }
    if (write->region != path || !write->conditions.empty()) {
      if (!prover) {
        prover = history_.prover_for(state_.scope);
      }
      const auto holds = [&](const Polynomial& condition) {
        return prover->is_at_most(0, condition);
      };
      if (++proof_count > most_tried_covers || !std::ranges::all_of(write->conditions, holds) ||
          !covers(write->region, path, *prover)) {
        continue;
      }
    }
    since = write->since;
  }
  return since;
}

Value Replayer::load(const Place& place, int64_t kind) {
  const Cell* cell = Memory::find(state_, place.path);
  Value value;
  if (cell != nullptr && cell->value.kind != Value::Kind::aggregate) {
    value = cell->value;
    // A running value that is used twice is seen by more than its own update.
    if (std::exchange(cell->was_loaded, true)) {
      for (const Accumulation& each : std::exchange(value.accumulations, {})) {
        history_.events[each.read].is_revealed = true;
      }
    }
  }
  if (value.kind == Value::Kind::unknown && place.path->step->name == ".stride0" &&
      Memory::find(state_, history_.paths.member(place.path->parent, ".data")) == nullptr) {
    // Of an array that is known only by its descriptor, any gaps between elements are of no
    // concern.
    value = Value::of(1);
  }
  if (value.kind == Value::Kind::unknown) {
    const Path* original = memory_.original_of(state_, place.path);
    Value unknown = memory_.unknown_value_at(original != nullptr ? original : place.path, kind);
    unknown.accumulations = std::move(value.accumulations);
    value = std::move(unknown);
  }
  if ((kind & loaded::pointer) != 0) {
    value = respelled(std::move(value), place, cell, kind);
  }
  if (Event* event = add_access(Event::Kind::read, place)) {
    event->is_of_pointer = (kind & loaded::pointer) != 0;
    event->is_of_aggregate = kind == loaded::aggregate;
    event->covered_since = find_cover(place.path);
    if (!open_loops_.empty()) {
      value.accumulations = {{.read = static_cast<Index>(history_.events.size() - 1)}};
    }
  }
  return value;
}

// A pointer that was set before the loop is, to the loop, the name of what it points to.
Value Replayer::respelled(Value pointer, const Place& holder, const Cell* cell, int64_t kind) {
  if (pointer.kind == Value::Kind::allocation && holder.path->root.kind == Root::Kind::variable) {
    pointer = Value::pointer_to(memory_.place_of(pointer));
  }
  if (pointer.kind != Value::Kind::pointer) {
    return pointer;
  }
  const bool is_named = holder.spelled != nullptr &&
                        holder.spelled->root.kind == Root::Kind::variable &&
                        (!holder.spelled->root.is_callees || following_ == Following::all_callees);
  const bool is_set_in_loop = cell != nullptr && !open_loops_.empty() &&
                              following_ != Following::all_callees &&
                              cell->time >= history_.loops[open_loops_.back()].start;
  const bool is_capture = (kind & loaded::reference) != 0 && holder.path->is(Step::Kind::member) &&
                          !holder.path->step->is_hidden_member() &&
                          !program_.is_fortran(program_.functions[frame().function]);
  const Path* target = pointer.place.path;
  const bool is_own_target = target->parent == holder.path && target->is(Step::Kind::target);
  if (cell != nullptr && !is_own_target && holder.path->root.kind != Root::Kind::temporary) {
    pointer.place.held_since = std::min(pointer.place.held_since, cell->time);
  }
  if (is_named && !is_own_target && memory_.may_have_new_owner(target)) {
    return respelled(memory_.unknown_value_at(holder.path, kind), holder, nullptr, kind);
  }
  if (is_own_target) {
    pointer.place.spelled =
        holder.spelled != nullptr ? history_.paths.extend(holder.spelled, *target->step) : nullptr;
  } else if (is_named && !is_set_in_loop && !is_capture) {
    pointer.place.spelled =
        history_.paths.extend(holder.spelled, {.kind = Step::Kind::target,
                                               .version = cell != nullptr ? cell->time : 0,
                                               .is_reference = (kind & loaded::reference) != 0});
  }
  return pointer;
}

Value Replayer::assign(const Node& node, bool is_wanted) {
  Value value = run(node.parts[1]);
  const Place place = locate(node.parts[0]);
  site_.line = node.line;
  store(place, value, is_wanted);
  value.accumulations.clear();
  return place.path->step->offset != shares_bytes ? value : Value();
}

void Replayer::store(const Place& place, Value value, bool is_wanted) {
  if (state_.is_dead) {
    return;
  }
  // A bit-field keeps only some of a number.
  if (place.path->step->offset == shares_bytes && value.kind == Value::Kind::integer) {
    value = {};
  }
  if (Event* event = add_access(Event::Kind::write, place)) {
    const auto is_own = [&](const Accumulation& each) {
      return history_.events[each.read].path == place.path;
    };
    const auto own = std::ranges::find_if(value.accumulations, is_own);
    if (!is_wanted && std::ranges::count_if(value.accumulations, is_own) == 1 &&
        own->operation != Op::negation) {
      event->reduction = history_.events[own->read].reduction = own->operation;
    }
    value.accumulations.clear();
    if (place.path->step->offset != shares_bytes) {
      add_sure_write(
          {.region = place.path, .since = static_cast<Index>(history_.events.size() - 1)});
    }
  } else if (is_wanted) {
    value.accumulations.clear();
  }
  memory_.store(state_, place.path, std::move(value));
  if (is_behind_nameless_pointer(program_, place.path)) {
    memory_.forget(state_, {.has_heap = true, .has_statics = true});
  }
}

void Replayer::add_sure_write(SureWrite write) {
  std::vector<const SureWrite*>& writes = state_.sure_writes;
  if (following_ != Following::callees_in_loops) {
    return;
  }
  std::erase_if(write.conditions,
                [](const Polynomial& each) { return each.constant().value_or(-1) >= 0; });
  std::vector<SureWrite> added = {write};
  for (const SureWrite* other : writes) {
    // Only writes of the same loop are joined, so that the loop can count the result as its own.
    const bool is_near =
        open_loops_.empty() || other->since >= history_.loops[open_loops_.back()].first;
    if (other->region->parent != write.region->parent || other->conditions != write.conditions ||
        !is_near) {
      continue;
    }
    const Path* both = adjoined(history_.paths, other->region, added.back().region);
    both = both != nullptr ? both : adjoined(history_.paths, added.back().region, other->region);
    if (both != nullptr) {
      added.push_back({.region = both,
                       .since = std::min(other->since, added.back().since),
                       .conditions = write.conditions});
    }
  }
  std::erase_if(writes, [&](const SureWrite* other) {
    return other->region == write.region && other->since <= write.since &&
           (write.conditions.empty() || other->conditions == write.conditions);
  });
  writes.push_back(&sure_writes_.emplace_back(std::move(write)));
  if (added.size() > 1) {
    writes.push_back(&sure_writes_.emplace_back(std::move(added.back())));
  }
  if (writes.size() > most_sure_writes) {
    writes.erase(writes.begin(), writes.begin() + (most_sure_writes / 2));
  }
}

}  // namespace limn::summary::loops
