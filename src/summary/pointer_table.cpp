#include "summary/pointer_table.h"

#include <algorithm>

namespace limn::summary {

void sort_locations(Locations& locations) {
  std::ranges::sort(locations);
  locations.erase(std::ranges::unique(locations).begin(), locations.end());
}

PointerTable::PointerTable(const Program& program) : program_(program) {
  reaches_.reserve(program.variables.size());
  for (const Variable& variable : program.variables) {
    reaches_.push_back(variable.reach);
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
  reaches_[variable] = std::max(reaches_[variable], depth);
}

void PointerTable::widen_reach(const Value& value) {
  for (const Source& source : value.sources) {
    widen_reach(source.variable, source.depth);
  }
}

Locations PointerTable::resolve(Location location) {
  if (location.variable == none || program_.variables[location.variable].is_elsewhere()) {
    return {Location()};
  }
  Locations found = {{.variable = location.variable}};
  for (uint8_t depth = 0; depth < location.depth; ++depth) {
    found = targets_of(found);
  }
  return found;
}

Locations PointerTable::targets_of(const Locations& holders) {
  Locations targets;
  for (const Location holder : holders) {
    if (holder.variable == none) {
      targets.push_back(holder);
      continue;
    }
    if (holder.deeper().depth <= reaches_[holder.variable]) {
      targets.push_back(holder.deeper());
    }
    if (program_.variables[holder.variable].host != reader_) {
      entries_[holder.variable].readers.insert(reader_);
    }
    if (const auto entry = entries_.find(holder.variable); entry != entries_.end()) {
      std::ranges::copy(entry->second.stored[holder.depth], std::back_inserter(targets));
    }
  }
  sort_locations(targets);
  if (targets.size() > most_targets) {
    lost_.insert(targets.begin() + most_targets, targets.end());
    targets.resize(most_targets);
    targets.emplace_back();
  }
  return targets;
}

// Returns whether the list has grown.
bool PointerTable::add_target(Locations& stored, Location target) {
  if (stored.size() >= most_targets && !std::ranges::binary_search(stored, target)) {
    lost_.insert(std::exchange(target, {}));
  }
  const auto place = std::ranges::lower_bound(stored, target);
  if (place != stored.end() && *place == target) {
    return false;
  }
  stored.insert(place, target);
  return true;
}

void PointerTable::store(const Locations& holders, const Locations& targets) {
  for (const Location holder : holders) {
    if (holder.variable == none) {
      lost_.insert(targets.begin(), targets.end());
      continue;
    }
    Entry& entry = entries_[holder.variable];
    bool has_grown = false;
    for (const Location target : targets) {
      if (target != holder.deeper() && add_target(entry.stored[holder.depth], target)) {
        has_grown = true;
      }
    }
    // A reader that is told will ask again, and so need not be told twice.
    if (has_grown) {
      affected_.insert(program_.variables[holder.variable].host);
      affected_.merge(entry.readers);
      entry.readers.clear();
    }
  }
}

}  // namespace limn::summary
