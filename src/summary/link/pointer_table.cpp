#include "summary/link/pointer_table.h"

#include <algorithm>

namespace limn::summary {
namespace {

// How many of the pointers at one depth of a variable are told apart by their members.
constexpr size_t most_cells = 256;
constexpr size_t most_tangled_cells = 4;

}  // namespace

PointerTable::PointerTable(const Program& program, Locations& locations) : locations_(locations) {
  variables_.reserve(program.variables.size());
  for (const Variable& variable : program.variables) {
    variables_.push_back(
        {.host = variable.host, .reach = variable.reach, .is_elsewhere = variable.is_elsewhere()});
  }
  for (const Function& function : program.functions) {
    for (const Access& access : function.body.accesses) {
      widen_reach(access.variable, access.depth);
    }
    for (const Assignment& assignment : function.body.assignments) {
      widen_reach(assignment.value);
    }
    for (const Call& call : function.body.calls) {
      for (const Argument& argument : call.arguments) {
        widen_reach(argument.value);
      }
    }
  }
}

// A cast may go deeper than a variable's type does.
void PointerTable::widen_reach(Index variable, uint8_t depth) {
  variables_[variable].reach = std::max(variables_[variable].reach, depth);
}

void PointerTable::widen_reach(const Value& value) {
  for (const Source& source : value.sources) {
    widen_reach(source.variable, source.depth);
  }
}

PointerTable::Level& PointerTable::level_of(Location location) {
  Index& first = variables_[location.variable].first_level;
  if (first == none) {
    first = levels_.size();
    levels_.resize(levels_.size() + deepest + 1);
  }
  return levels_[first + location.depth];
}

PointerTable::LocationState& PointerTable::state_of_location(Index location) {
  if (location >= location_states_.size()) {
    location_states_.resize(2 * locations_.size());
  }
  return location_states_[location];
}

PointerTable::SetState& PointerTable::state_of_set(Index set) {
  if (set >= set_states_.size()) {
    set_states_.resize(2 * sets_.size());
  }
  return set_states_[set];
}

bool PointerTable::has_deeper(Location location) const {
  return std::min<uint8_t>(location.depth + 1, deepest) <= variables_[location.variable].reach;
}

std::vector<PointerTable::Cell> PointerTable::cells_at(Location location) {
  std::vector<Cell> cells = level_of(location).cells;
  std::erase_if(cells, [&](Cell cell) {
    return !locations_.paths().may_overlap(cell.members, location.members);
  });
  return cells;
}

void PointerTable::start(Index function) {
  reader_ = function;
  ++now_;
}

Index PointerTable::resolve(Index location) {
  const LocationState known = state_of_location(location);
  const Location named = locations_[location];
  const bool is_unknown = named.variable == none || variables_[named.variable].is_elsewhere;
  const bool is_fixed = is_unknown || named.depth == 0;
  if (known.resolved.set != none && (is_fixed || known.resolved.checked_at == now_)) {
    return known.resolved.set;
  }
  Index objects = none;
  Index set = known.resolved.set;
  if (is_fixed) {
    set = set_of(is_unknown ? Locations::unknown : location);
  } else {
    objects = targets_of(resolve(locations_.holder_of(location)));
    set = objects != known.objects ? parts_of(objects, location) : set;
  }
  LocationState& state = state_of_location(location);
  state.resolved = {.set = set, .checked_at = now_};
  state.objects = objects;
  return set;
}

Index PointerTable::parts_of(Index objects, Index part) {
  const Location named = locations_[part];
  if (locations_.paths().before_depth(named.members, named.depth) == named.members) {
    return objects;
  }
  return parts_.find_or_make(key_of(objects, named.members, named.depth), [&] {
    std::vector<Index> parts(sets_[objects].begin(), sets_[objects].end());
    for (Index& each : parts) {
      each = locations_.part_of(each, part);
    }
    std::ranges::sort(parts);
    parts.erase(std::ranges::unique(parts).begin(), parts.end());
    return sets_.add(parts);
  });
}

// Notes the reader, and returns when any of the holders last changed.
uint32_t PointerTable::read_levels(Index holders) {
  uint32_t changed_at = 0;
  for (const Index holder : sets_[holders]) {
    if (holder == Locations::unknown) {
      continue;
    }
    const Location location = locations_[holder];
    Level& level = level_of(location);
    changed_at = std::max(changed_at, level.changed_at);
    if (reader_ != none && variables_[location.variable].host != reader_ &&
        (level.readers.empty() || level.readers.back() != reader_)) {
      level.readers.push_back(reader_);
    }
  }
  return changed_at;
}

Index PointerTable::targets_of(Index holders) {
  Answer answer = state_of_set(holders).targets;
  if (answer.checked_at != now_) {
    if (read_levels(holders) > answer.checked_at || answer.set == none) {
      answer.set = gather_targets(holders);
    }
    state_of_set(holders).targets = {.set = answer.set, .checked_at = now_};
  }
  return answer.set;
}

// In linked structures most holders have the same targets, so repeats are dropped before sorting.
Index PointerTable::gather_targets(Index holders) {
  ++gathering_;
  std::vector<Index> targets;
  const auto add = [&](Index target) {
    if (std::exchange(state_of_location(target).gathered_at, gathering_) != gathering_) {
      targets.push_back(target);
    }
  };
  size_t lost_count = 0;
  const auto add_stored = [&](Index target) {
    const bool is_new = state_of_location(target).gathered_at != gathering_;
    add(is_new && is_lost(target) && ++lost_count > most_lost_targets ? Locations::unknown
                                                                      : target);
  };
  for (const Index holder : sets_[holders]) {
    const Location location = locations_[holder];
    if (holder == Locations::unknown) {
      add(holder);
      continue;
    }
    if (has_deeper(location)) {
      add(locations_.deeper(holder));
    }
    for (const Cell& cell : level_of(location).cells) {
      if (state_of_set(cell.stored).gathered_at != gathering_ &&
          locations_.paths().may_overlap(cell.members, location.members)) {
        state_of_set(cell.stored).gathered_at = gathering_;
        std::ranges::for_each(sets_[cell.stored], add_stored);
      }
    }
  }
  return bounded(targets);
}

Index PointerTable::bounded(std::vector<Index>& targets) {
  if (targets.size() > most_targets) {
    for (Index& target : targets) {
      target = kept_as(target, most_targets, most_targets);
    }
  }
  std::ranges::sort(targets);
  targets.erase(std::ranges::unique(targets).begin(), targets.end());
  const bool has_unknown = !targets.empty() && targets[0] == Locations::unknown;
  const size_t most = most_targets + (has_unknown ? 1 : 0);
  if (targets.size() > most) {
    std::for_each(targets.begin() + most, targets.end(), [&](Index each) { lose(each); });
    targets.resize(most);
    targets.insert(targets.begin(), has_unknown ? 0 : 1, Locations::unknown);
  }
  return sets_.add(targets);
}

Index PointerTable::kept_as(Index target, size_t count, size_t most) {
  const Location location = locations_[target];
  MemberPaths& paths = locations_.paths();
  const size_t most_with_members =
      paths.is_tangled(location.variable, location.members) ? most / 16 : most * 3 / 4;
  if (location.members == none || count < most_with_members) {
    return target;
  }
  paths.mark_escaped(location.members, location.depth);
  return locations_.add(Location{location.variable, location.depth});
}

bool PointerTable::is_lost(Index location) {
  return location == Locations::unknown || level_of(locations_[location]).is_lost;
}

void PointerTable::lose(Index location) {
  const auto add = [&](Index each) {
    if (each == Locations::unknown) {
      return;
    }
    const Location found = locations_[each];
    locations_.paths().mark_escaped(found.members, found.depth);
    if (!std::exchange(level_of(found).is_lost, true)) {
      lost_.push_back(each);
    }
  };
  size_t done = lost_.size();
  for (add(location); done < lost_.size(); ++done) {
    const Location next = locations_[lost_[done]];
    if (has_deeper(next)) {
      add(locations_.deeper(lost_[done]));
    }
    for (const Cell& cell : cells_at({next.variable, next.depth})) {
      std::ranges::for_each(sets_[cell.stored], add);
    }
  }
}

Index PointerTable::with_targets(Index stored, Index holder, Index targets) {
  const std::span<const Index> before = sets_[stored];
  if (std::ranges::includes(before, sets_[targets])) {
    return stored;
  }
  std::vector<Index> all(before.begin(), before.end());
  const Index implied = locations_.deeper(holder);
  const bool is_holder_lost = is_lost(holder);
  for (Index target : sets_[targets]) {
    if (target == implied || std::ranges::binary_search(before, target)) {
      continue;
    }
    target = kept_as(target, all.size(), most_targets);
    if (target == implied || std::ranges::binary_search(all, target)) {
      continue;
    }
    const bool is_full =
        all.size() >= (is_holder_lost || is_lost(target) ? most_lost_targets : most_targets);
    if (is_holder_lost || is_full) {
      lose(target);
    }
    target = is_full ? Locations::unknown : target;
    if (const auto place = std::ranges::lower_bound(all, target);
        place == all.end() || *place != target) {
      all.insert(place, target);
    }
  }
  return all.size() != before.size() ? sets_.add(all) : stored;
}

void PointerTable::store_in(Index holder, Index targets) {
  const Location location = locations_[holder];
  Index members = locations_.paths().of_pointer(location.members, location.depth);
  const bool is_holder_lost = is_lost(holder);
  const std::vector<Cell>& cells = level_of(location).cells;
  size_t at = std::ranges::find(cells, members, &Cell::members) - cells.begin();
  const bool is_dear = is_holder_lost || locations_.paths().is_tangled(members);
  if (at == cells.size() && at >= (is_dear ? most_tangled_cells : most_cells)) {
    members = none;
    at = std::ranges::find(cells, members, &Cell::members) - cells.begin();
  }
  const Index before = at < cells.size() ? cells[at].stored : IndexLists::empty;
  const Index after = with_targets(before, holder, targets);
  if (after == before) {
    return;
  }
  Level& level = level_of(location);
  level.cells.resize(std::max(level.cells.size(), at + 1));
  level.cells[at] = {.members = members, .stored = after};
  level.changed_at = ++now_;
  // A reader that is told will ask again, and so need not be told twice.
  affected_.push_back(variables_[location.variable].host);
  affected_.insert(affected_.end(), level.readers.begin(), level.readers.end());
  level.readers.clear();
}

void PointerTable::store(Index holders, Index targets) {
  done_stores_.find_or_make(key_of(holders, targets), [&] {
    for (const Index holder : sets_[holders]) {
      if (holder == Locations::unknown) {
        std::ranges::for_each(sets_[targets], [&](Index target) { lose(target); });
      } else {
        store_in(holder, targets);
      }
    }
    return Index{0};
  });
}

}  // namespace limn::summary
