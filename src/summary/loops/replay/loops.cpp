// The replayer's part for loops. A rehearsal finds what the loop changes, and that is forgotten.
// What only its step adds to gets its value from the loop's counter. Then one iteration is run.

#include <algorithm>
#include <ranges>

#include "summary/loops/replay/regions.h"
#include "summary/loops/replay/replayer.h"

namespace limn::summary::loops {
namespace {

bool is_same_value(const Value& left, const Value& right) {
  return left.kind == right.kind && left.number == right.number &&
         (left.kind != Value::Kind::pointer ||
          distance_between(left.place.path, right.place.path) == 0);
}

}  // namespace

Changes Replayer::rehearse(std::initializer_list<const Node*> nodes) {
  Changes changes;
  const State state = state_;
  const std::vector<Jump> jumps = std::exchange(frame().jumps, {});
  const std::map<int64_t, Time> passed_labels = frame().passed_labels;
  Changes* const outer = std::exchange(rehearsal_, &changes);
  memory_.note_changes_in(&changes);
  for (const Node* node : nodes) {
    run(*node, /*is_wanted=*/false);
  }
  memory_.note_pointers(state_, site_);
  memory_.expose_pointers(state_, changes);
  rehearsal_ = outer;
  memory_.note_changes_in(outer);
  state_ = state;
  frame().jumps = jumps;
  frame().passed_labels = passed_labels;
  std::ranges::sort(changes.paths, {}, &Path::id);
  changes.paths.erase(std::ranges::unique(changes.paths).begin(), changes.paths.end());
  return changes;
}

// Returns the variables that only the step changes, with their first values.
std::vector<Replayer::Induction> Replayer::find_inductions(const Changes& by_step,
                                                           const Changes& by_body, Time start) {
  std::vector<Induction> inductions;
  for (const Path* path : by_step.paths) {
    const auto is_related = [&](const Path* other) {
      return other->storage == path->storage && may_share_bytes(path->object, other->object);
    };
    if (path->root.birth >= start || path->birth >= start || memory_.is_changed_by(by_body, path) ||
        std::ranges::any_of(by_body.paths, is_related)) {
      continue;
    }
    const Cell* cell = Memory::find(state_, path);
    Value first = cell != nullptr ? cell->value : memory_.unknown_value_at(path, 0);
    if (first.kind == Value::Kind::allocation) {
      first = Value::pointer_to(memory_.place_of(first));
    }
    first.accumulations.clear();
    inductions.push_back({.path = path, .first = std::move(first)});
  }
  return inductions;
}

std::optional<Value> Replayer::after_iterations(const Induction& induction,
                                                const Polynomial& count) {
  const auto& [path, first, second] = induction;
  if (first.kind == Value::Kind::integer && second.kind == first.kind) {
    return Value::of(first.number + ((second.number - first.number) * count));
  }
  if (first.kind != Value::Kind::pointer || second.kind != first.kind ||
      !second.place.path->is(Step::Kind::element)) {
    return std::nullopt;
  }
  Step step = *second.place.path->step;
  const Path* start = first.place.path;
  const bool is_in_array = start->is(Step::Kind::element);
  if ((is_in_array ? start->parent : start) != second.place.path->parent ||
      (is_in_array && start->step->subscripts.size() != step.subscripts.size())) {
    return std::nullopt;
  }
  for (size_t index = 0; index < step.subscripts.size(); ++index) {
    Subscript& each = step.subscripts[index];
    const Polynomial from = is_in_array ? start->step->subscripts[index].first : 0;
    each.may_overflow |= each.first != from;
    each.first = each.last = from + ((each.first - from) * count);
  }
  const Path* moved = history_.paths.extend(second.place.path->parent, std::move(step));
  return Value::pointer_to(
      {.path = moved, .spelled = second.place.spelled != nullptr ? moved : nullptr});
}

// A step is tried once to see what it adds, and once more to see that it adds that in any
// iteration.
void Replayer::start_inductions(const Node& step, std::vector<Induction> inductions,
                                LoopRun& loop) {
  const Polynomial counter(loop.counter);
  const auto try_step = [&](const auto& value_of) {
    const State before = state_;
    const bool was_muted = std::exchange(is_muted_, true);
    for (const Induction& each : inductions) {
      memory_.store(state_, each.path, value_of(each));
    }
    run(step, /*is_wanted=*/false);
    is_muted_ = was_muted;
    return std::exchange(state_, before);
  };
  const auto value_in = [&](const State& state, const Induction& induction) {
    const Cell* cell = Memory::find(state, induction.path);
    return cell != nullptr ? cell->value : Value();
  };
  const State second = try_step([](const Induction& each) { return each.first; });
  for (Induction& each : inductions) {
    each.second = value_in(second, each);
  }
  std::erase_if(inductions, [&](const Induction& each) {
    const Path* target = each.second.place.path;
    return !after_iterations(each, counter) || each.second.number.birth() >= loop.start ||
           (target != nullptr && target->birth >= loop.start);
  });
  const auto value_now = [&](const Induction& each) {
    return after_iterations(each, counter).value_or(Value());
  };
  const State next = try_step(value_now);
  const auto is_true = [&](const Induction& each) {
    return is_same_value(value_in(next, each),
                         after_iterations(each, counter + 1).value_or(Value()));
  };
  if (!std::ranges::all_of(inductions, is_true)) {
    return;
  }
  for (const Induction& each : inductions) {
    memory_.store(state_, each.path, value_now(each));
    loop.inductions.push_back(each.path);
    const Path* target = each.first.place.path;
    loop.first_values_birth = std::max({loop.first_values_birth, each.first.number.birth(),
                                        target != nullptr ? target->birth : 0});
    if (const Polynomial added = each.second.number - each.first.number; !added.constant()) {
      loop.step = added;
    }
  }
}

// Returns whether the test has the index alone on one side. A `do` needs no such test.
bool Replayer::compares_index(const Node& test, const LoopRun& loop) {
  const auto is_index = [&](const Node& side) {
    const Node& bare = side.op == Op::widen ? side.parts[0] : side;
    return bare.op == Op::load && bare.parts[0].op == Op::variable &&
           contains(loop.inductions, frame().slots[bare.parts[0].number]);
  };
  return program_.is_fortran(program_.functions[frame().function]) ||
         std::ranges::any_of(test.parts, is_index);
}

// Returns whether the last thing before the loop is the first part of its `for`.
bool Replayer::starts_index(const LoopRun& loop) {
  const auto before = std::span(history_.events).first(loop.first) | std::views::reverse;
  const auto last = std::ranges::find(before, Event::Kind::write, &Event::kind);
  return program_.is_fortran(program_.functions[frame().function]) ||
         (last != before.end() && contains(loop.inductions, last->path) &&
          last->site.line == loop.site.line);
}

void Replayer::enter_loop(const Node& condition, LoopRun& loop) {
  const Node& test_node = condition.op == Op::negation ? condition.parts[0] : condition;
  loop_test_ = &test_node;
  const Polynomial truth = truth_of(run(condition));
  const Polynomial counter(loop.counter);
  Scope& scope =
      history_.scopes.emplace_back(state_.scope, state_.scope->depth + 1, Facts{counter});
  history_.symbols.add_facts(truth, scope.facts);
  state_.scope = loop.scope = &scope;
  loop.is_endless = truth == 1;
  const Definition& test = history_.symbols.definition_of(truth.greatest());
  const bool is_negated = truth.as_symbol() == Symbol::absent;
  if (test.kind == Definition::Kind::is_not_negative) {
    loop.limit = is_negated ? -1 - test.parts[0] : test.parts[0];
  } else if (test.kind == Definition::Kind::is_zero && is_negated &&
             test.parts[0].coefficient_of(loop.counter) == 1) {
    // It runs until its index equals the limit, so that is ahead of it.
    loop.limit = -1 - test.parts[0];
    scope.facts.push_back(loop.limit);
  } else {
    return;
  }
  const Polynomial pace = 0 - loop.limit.coefficient_of(loop.counter);
  loop.is_counted = pace.constant().value_or(1) > 0 && pace.birth() < loop.start &&
                    loop.limit.with(loop.counter, 0).birth() < loop.start;
  loop.has_plain_test = compares_index(test_node, loop) && starts_index(loop);
  if (loop.is_counted) {
    // A loop with any other pace would not end.
    scope.facts.push_back(pace - 1);
  }
}

void Replayer::leave_loop(LoopRun& loop, State before) {
  std::vector<SureWrite> generalized;
  const Polynomial pace = 0 - loop.limit.coefficient_of(loop.counter);
  const Polynomial room = loop.limit.with(loop.counter, 0);
  std::optional<Polynomial> last = pace == 1 ? std::optional(room) : std::nullopt;
  if (pace.constant().value_or(0) > 0 && room.constant()) {
    last = floor_quotient(room.constant_term(), pace.constant_term());
  }
  for (const SureWrite* write : state_.sure_writes) {
    if (write->since < loop.first || state_.is_dead) {
      continue;
    }
    loop.each_iteration_writes.push_back(*write);
    if (loop.is_counted && last && !loop.early_exit) {
      if (std::optional<SureWrite> all = over_all_iterations(history_, *write, loop, *last)) {
        loop.all_iterations_write.push_back(std::move(*all));
      }
    }
  }
  state_ = std::move(before);
  for (const SureWrite& write : loop.all_iterations_write) {
    add_sure_write(write);
  }
  state_.is_dead = loop.is_endless;
}

void Replayer::run_loop(const Node& node) {
  const Node& condition = node.parts[0];
  const Node& body = node.parts[1];
  const Node& step = node.parts[2];
  if (state_.is_dead) {
    return;
  }
  const Site site =
      node.number == 0
          ? site_
          : site_in_body(frame().function,
                         program_.functions[frame().function].body.loops[node.number - 1].line);
  if (open_loops_.empty() && rehearsal_ == nullptr && following_ == Following::callees_in_loops) {
    work_ = 0;
  }
  memory_.note_pointers(state_, site);
  const Time rehearsed = memory_.tick();
  const Changes by_body = rehearse({&condition, &body});
  const Changes by_step = rehearse({&step});
  const auto forget_changes = [&] {
    memory_.forget(state_, by_body);
    memory_.forget(state_, by_step);
  };
  if (rehearsal_ != nullptr || is_muted_) {
    forget_changes();
    return;
  }
  std::vector<Induction> inductions = find_inductions(by_step, by_body, rehearsed);
  const Index index = history_.loops.size();
  add_event(Event::Kind::loop_start, index);
  LoopRun& loop = history_.loops.emplace_back();
  loop.site = site;
  loop.index = static_cast<Index>(node.number - 1);
  loop.parent = open_loops_.empty() ? none : open_loops_.back();
  loop.directive = directive_;
  loop.is_conditional =
      !open_loops_.empty() &&
      (branch_depth_ > 0 || std::ranges::any_of(frame().jumps, [&](const Jump& each) {
         return each.time >= history_.loops[open_loops_.back()].start &&
                each.site.line != site.line;
       }));
  loop.declared_before = std::exchange(declared_, {});
  const size_t outer_branch_depth = std::exchange(branch_depth_, 0);
  loop.is_own = frames_.size() == 1;
  loop.first = history_.events.size();
  loop.start = memory_.tick();
  loop.counter = history_.symbols.add(loop.start, {.kind = Definition::Kind::counter}).as_symbol();
  if (loop.is_own && following_ == Following::callees_in_loops) {
    loop.known_values = Memory::known_numbers(state_);
    loop.outdated = memory_.outdated_numbers();
  }
  forget_changes();
  State before = state_;
  start_inductions(step, std::move(inductions), loop);
  open_loops_.push_back(index);
  enter_loop(condition, loop);
  run(body, /*is_wanted=*/false);
  site_ = site;
  memory_.note_pointers(state_, site);
  run(step, /*is_wanted=*/false);
  open_loops_.pop_back();
  branch_depth_ = outer_branch_depth;
  for (const Jump& jump : frame().jumps) {
    if (jump.time >= loop.start && !loop.early_exit) {
      loop.early_exit = jump.site;
    }
  }
  loop.end = history_.events.size();
  leave_loop(loop, std::move(before));
  forget_changes();
  add_event(Event::Kind::loop_end, index);
}

}  // namespace limn::summary::loops
