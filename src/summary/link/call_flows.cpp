#include "summary/link/call_flows.h"

#include <algorithm>

#include "summary/link/library.h"
#include "summary/questions/doubts.h"

namespace limn::summary {
namespace {

using EndKind = Flow::End::Kind;

// For one function. Flows pass up through callers, so without a limit they could be quadratic.
constexpr size_t most_flows = 256;

}  // namespace

Index Flows::find_end(const Flow::End& end) const {
  return std::ranges::find(ends_, end) - ends_.begin();
}

Index Flows::add_end(const Flow::End& end) {
  const Index index = find_end(end);
  if (index == ends_.size()) {
    ends_.push_back(end);
  }
  return index;
}

bool Flows::contains(const Flow& flow) const {
  const auto group = std::ranges::find(groups_, find_end(flow.holder), &Group::holder);
  return group != groups_.end() && std::ranges::count(group->targets, find_end(flow.target)) != 0;
}

void Flows::add(const Flow& flow) {
  if (contains(flow)) {
    return;
  }
  const Index holder = add_end(flow.holder);
  const auto found = std::ranges::find(groups_, holder, &Group::holder);
  Group& group = found != groups_.end() ? *found : groups_.emplace_back(Group{.holder = holder});
  group.targets.push_back(add_end(flow.target));
  ++count_;
}

CallFlows::CallFlows(const Program& program, Locations& locations, PointerTable& table)
    : program_(program),
      locations_(locations),
      table_(table),
      flows_(program.functions.size()),
      is_called_from_outside_(find_called_from_outside(program)),
      outer_holders_(program.functions.size()) {
  unknown_flows_.add({.holder = {.kind = EndKind::result}, .target = {.kind = EndKind::variable}});
  table_.start(none);
  for (const Assignment& assignment : program.initializers) {
    apply_assignment(assignment);
  }
}

Index CallFlows::targets_of(const Value& value, uint8_t depth, Index members) {
  Index targets = IndexLists::empty;
  for (const Source& source : value.sources) {
    if (source.is_pointer) {
      const Index named = locations_.through(locations_.add_target_of(source), depth, members);
      targets = table_.sets().unite(targets, table_.resolve(named));
    }
  }
  return targets;
}

Index CallFlows::locate(const Call& call, Flow::End end) {
  if (end.kind == EndKind::result && call.result == none) {
    return IndexLists::empty;
  }
  if (end.kind == EndKind::variable || end.kind == EndKind::result) {
    const Index variable = end.kind == EndKind::result ? call.result : end.index;
    return table_.resolve(locations_.add({variable, end.depth, end.members}));
  }
  const size_t count = call.arguments.size();
  const size_t last =
      end.kind == EndKind::argument ? std::min(size_t{end.index} + 1, count) : count;
  Index found = IndexLists::empty;
  for (size_t index = end.index; index < last; ++index) {
    found =
        table_.sets().unite(found, targets_of(call.arguments[index].value, end.depth, end.members));
  }
  return found;
}

void CallFlows::store(Index holders, Index targets) {
  if (holders == IndexLists::empty || targets == IndexLists::empty) {
    return;
  }
  table_.store(holders, targets);
  noted_holders_.find_or_make(key_of(function_, holders), [&] {
    for (const Index holder : table_.sets()[holders]) {
      const Index variable = locations_[holder].variable;
      if (function_ == none || variable == none || is_automatic(variable)) {
        continue;
      }
      // What is stored in a lost location is lost too, and so need not be followed to the callers.
      if (!program_.variables[variable].has(Attribute::saved) && table_.is_lost(holder)) {
        table_.store(table_.set_of(holder), table_.set_of(Locations::unknown));
      } else {
        outer_holders_[function_].insert(variable);
      }
    }
    return Index{0};
  });
}

void CallFlows::apply_assignment(const Assignment& assignment) {
  if (const Index targets = targets_of(assignment.value, 1, none); targets != IndexLists::empty) {
    const Index named = locations_.add({assignment.variable, assignment.depth, assignment.members});
    store(table_.resolve(named), targets);
  }
}

void CallFlows::apply_flows(const Call& call, const Flows& flows) {
  ends_.clear();
  for (const Flow::End& end : flows.ends()) {
    ends_.push_back(locate(call, end));
  }
  for (const Flows::Group& group : flows.groups()) {
    Index targets = IndexLists::empty;
    for (const Index end : group.targets) {
      targets = table_.sets().unite(targets, ends_[end]);
    }
    store(ends_[group.holder], targets);
  }
}

const Flows& CallFlows::flows_of_library(const Function& callee, const Call& call) {
  const auto [found, is_new] = library_flows_.try_emplace({&call, &callee});
  if (is_new) {
    for (const Flow& flow : library_flows(callee, call)) {
      found->second.add(flow);
    }
  }
  return found->second;
}

void CallFlows::apply_call(const Call& call) {
  for_each_callee(call, [&](Index callee) {
    if (callee != none && program_.functions[callee].has_summary()) {
      apply_flows(call, flows_[callee]);
    } else if (callee != none && program_.functions[callee].has(Attribute::system)) {
      apply_flows(call, flows_of_library(program_.functions[callee], call));
    } else {
      apply_flows(call, unknown_flows_);
    }
  });
}

void CallFlows::apply(Index function) {
  function_ = function;
  table_.start(function);
  const Body& body = program_.functions[function].body;
  for (const Assignment& assignment : body.assignments) {
    apply_assignment(assignment);
  }
  for (const Call& call : body.calls) {
    apply_call(call);
  }
}

bool CallFlows::is_automatic(Index variable) const {
  return program_.variables[variable].host == function_ &&
         !program_.variables[variable].has(Attribute::saved);
}

// Returns whether no caller has a name for it.
bool CallFlows::is_private(Location location) const {
  return location.variable != none && is_automatic(location.variable) &&
         (location.depth == 0 || !program_.variables[location.variable].has(Attribute::dummy));
}

Flow::End CallFlows::end_for(Index location) const {
  const auto [variable, depth, members] = locations_[location];
  Flow::End end{.kind = EndKind::variable, .index = variable, .depth = depth, .members = members};
  if (variable == none || !is_automatic(variable)) {
    return end;
  }
  const Body& body = program_.functions[function_].body;
  if (variable == body.result) {
    return {.kind = EndKind::result, .depth = depth, .members = members};
  }
  const auto parameter = std::ranges::find(body.parameters, variable);
  end.kind = parameter != body.parameters.end() ? EndKind::argument : EndKind::further_arguments;
  end.index = parameter - body.parameters.begin();
  return end;
}

void CallFlows::add_flow(Index holder, Index target) {
  Flows& flows = flows_[function_];
  Flow flow{.holder = end_for(holder), .target = end_for(target)};
  const bool has_outer_holder = flow.holder.kind == EndKind::variable;
  // The table has such a pointer for all functions to see.
  if (has_outer_holder && flow.target.kind == EndKind::variable) {
    return;
  }
  // Such a caller may pass the pointer on, as `pthread_join` does a thread's result.
  if (is_called_from_outside_[function_] && flow.target.kind == EndKind::variable) {
    table_.lose(target);
  }
  if (flows.contains(flow)) {
    return;
  }
  flow.target = end_for(table_.kept_as(target, flows.size(), most_flows));
  const bool is_dear = locations_.paths().is_tangled(flow.holder.members) || table_.is_lost(holder);
  if (flows.size() >= (is_dear ? most_lost_targets : most_flows / 2)) {
    flow.holder.members = none;
  }
  const size_t most = table_.is_lost(target) ? most_lost_targets : most_flows;
  if (flows.size() >= most && !flows.contains(flow)) {
    table_.lose(target);
    if (has_outer_holder) {
      table_.store(table_.set_of(holder), table_.set_of(Locations::unknown));
      return;
    }
    flow.target = end_for(Locations::unknown);
  }
  flows.add(flow);
}

// Adds the flows to the targets that a caller has a name for, and returns the others.
Index CallFlows::add_flows_to(Index holder, Index targets) {
  const Index own =
      own_holders_.find_or_make(key_of(function_, holder), [&] { return own_count_++; });
  return private_targets_.find_or_make(key_of(own, targets), [&] {
    std::vector<Index> others;
    for (const Index target : table_.sets()[targets]) {
      if (target == locations_.deeper(holder)) {
        continue;
      }
      if (is_private(locations_[target])) {
        others.push_back(target);
      } else {
        add_flow(holder, target);
      }
    }
    return table_.sets().add(others);
  });
}

// What is behind a private location counts as being behind the holder itself.
void CallFlows::add_flows_from(Index holder, Index targets, IndexMap& seen) {
  const Index others = add_flows_to(holder, targets);
  if (locations_[holder].depth == deepest) {
    return;
  }
  const Index object = locations_.deeper(holder);
  for (const Index target : table_.sets()[others]) {
    seen.find_or_make(key_of(object, target), [&] {
      const Location found = locations_[target];
      const bool is_whole = locations_.object_of(target) == target;
      for (const auto [members, stored] : table_.cells_at(found)) {
        const Index part = locations_.add({found.variable, found.depth, members});
        add_flows_from(is_whole ? locations_.part_of(object, part) : object, stored, seen);
      }
      if (table_.has_deeper(found)) {
        add_flows_from(object, table_.set_of(locations_.deeper(target)), seen);
      }
      return Index{0};
    });
  }
}

void CallFlows::add_flows_of(Index variable, uint8_t depth) {
  IndexMap seen;
  for (; depth <= deepest; ++depth) {
    for (const auto [members, stored] : table_.cells_at({variable, depth})) {
      add_flows_from(locations_.add({variable, depth, members}), stored, seen);
    }
  }
}

bool CallFlows::conclude() {
  const Body& body = program_.functions[function_].body;
  const size_t count = flows_[function_].size();
  for (const Index parameter : body.parameters) {
    add_flows_of(parameter, is_shared_pointer(program_.variables[parameter]) ? 0 : 1);
  }
  if (body.further_arguments != none) {
    add_flows_of(body.further_arguments, 1);
  }
  if (body.result != none) {
    add_flows_of(body.result, 0);
  }
  for (const Index variable : outer_holders_[function_]) {
    add_flows_of(variable, 0);
  }
  return flows_[function_].size() != count;
}

}  // namespace limn::summary
