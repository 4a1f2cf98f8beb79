#include "summary/loops/clauses.h"

#include <algorithm>

#include "summary/loops/scoping.h"
#include "summary/loops/spelling.h"

namespace limn::summary::loops {
namespace {

// Returns the loop that is all of this one's body and has the same bounds in each iteration; or
// null.
const LoopRun* find_only_inner_loop(const JudgingContext& context, const LoopRun& outer,
                                    Time start) {
  const History& history = context.history;
  const auto events = std::span(history.events).subspan(outer.first, outer.end - outer.first);
  const auto first = std::ranges::find(events, Event::Kind::loop_start, &Event::kind);
  if (first == events.end()) {
    return nullptr;
  }
  const LoopRun& inner = history.loops[first->subject];
  const std::vector<const Path*> indexes = named_inductions(inner);
  if (!inner.is_own || inner.index == none || indexes.size() != 1 || !inner.is_counted ||
      !inner.has_plain_test || inner.is_conditional ||
      inner.limit.with(inner.counter, 0).birth() >= start || inner.first_values_birth >= start) {
    return nullptr;
  }
  const auto is_in_header = [&](Index variable) {
    return variable == indexes[0]->root.variable &&
           context.program.variables[variable].line == inner.site.line;
  };
  if (!std::ranges::all_of(inner.declared_before, is_in_header)) {
    return nullptr;
  }
  for (Index index = outer.first; index < outer.end; ++index) {
    const Event& event = history.events[index];
    const bool is_setup =
        event.kind == Event::Kind::read
            ? index < inner.first || contains(outer.inductions, event.path)
            : event.kind == Event::Kind::write &&
                  (event.path == indexes[0] || contains(outer.inductions, event.path));
    const bool is_bracket = event.kind >= Event::Kind::loop_start &&
                            (event.kind > Event::Kind::loop_end || event.subject == first->subject);
    if (!inner.has(index) && !is_setup && !is_bracket) {
      return nullptr;
    }
  }
  return &inner;
}

bool has_last_private(const Judgement& judgement) {
  return contains(judgement.scopings, Scoping::Role::last_private, &Scoping::role);
}

// Returns the loops that one directive can take, the outermost first.
std::vector<const LoopRun*> find_nest(const JudgingContext& context, const LoopRun& loop,
                                      const Judgement& judgement) {
  std::vector<const LoopRun*> nest = {&loop};
  while (!has_last_private(judgement) && !named_inductions(loop).empty()) {
    const LoopRun* inner = find_only_inner_loop(context, *nest.back(), loop.start);
    if (inner == nullptr) {
      break;
    }
    // What the inner loop shares is still shared, and what it has a copy of has the same clause.
    const Judgement own = judge(context, *inner);
    const auto has_same_role = [&](const Scoping& each) {
      return std::ranges::any_of(judgement.scopings, [&](const Scoping& other) {
        return other.path->storage == each.path->storage && other.role == each.role;
      });
    };
    const auto is_listed = [&](const std::string& each) {
      return contains(judgement.assumptions, each);
    };
    if (own.parallel() != Parallel::yes || !std::ranges::all_of(own.scopings, has_same_role) ||
        !std::ranges::all_of(own.assumptions, is_listed)) {
      break;
    }
    nest.push_back(inner);
  }
  return nest;
}

}  // namespace

std::vector<std::string> Clauses::texts_of(Transfer::Direction direction) const {
  std::vector<std::string> texts;
  for (const Transfer& each : transfers) {
    if (each.direction == direction) {
      texts.push_back(each.text);
    }
  }
  std::ranges::sort(texts);
  return texts;
}

Clauses find_clauses(const JudgingContext& context, const LoopRun& loop, const Judgement& judgement,
                     const LoopRun& region) {
  const Program& program = context.program;
  const bool is_fortran = program.is_fortran(program.functions[loop.site.function]);
  const std::vector<const LoopRun*> nest = find_nest(context, loop, judgement);
  Clauses clauses{.collapse = nest.size()};
  for (const Scoping& each : judgement.scopings) {
    const auto is_stepped_by = [&](const LoopRun* own) {
      return contains(own->inductions, each.path);
    };
    if (each.role == Scoping::Role::reduction) {
      clauses.reductions[std::string(name_of_reduction(each.operation, is_fortran))].push_back(
          each.name);
    } else if (each.role == Scoping::Role::last_private) {
      clauses.last_privates.push_back(each.name);
      clauses.keeps_last_pointer |=
          !is_fortran && program.variables[each.path->root.variable].type.contains('*');
    } else if (std::ranges::none_of(nest, is_stepped_by)) {
      clauses.privates.push_back(each.name);
    }
  }
  std::ranges::sort(clauses.privates);
  std::ranges::sort(clauses.last_privates);
  for (auto& [operation, names] : clauses.reductions) {
    std::ranges::sort(names);
  }
  for (Index index = region.first; index < region.end; ++index) {
    const Event& event = context.history.events[index];
    if (event.kind == Event::Kind::call &&
        !program.functions[event.subject].has(Attribute::on_device) &&
        !program.functions[event.subject].has(Attribute::system) &&
        !contains(clauses.routines, event.subject)) {
      clauses.routines.push_back(event.subject);
    }
  }
  find_transfers(context, region, judgement, clauses);
  return clauses;
}

}  // namespace limn::summary::loops
