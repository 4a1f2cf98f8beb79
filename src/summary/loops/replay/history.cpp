#include "summary/loops/replay/history.h"

#include <algorithm>
#include <ranges>

namespace limn::summary::loops {

bool DirectiveRun::has_word(std::string_view word) const {
  return std::ranges::any_of(std::views::split(name, ' '),
                             [&](const auto& each) { return std::string_view(each) == word; });
}

const Clause* DirectiveRun::find_clause(std::string_view clause) const {
  const auto found = std::ranges::find(clauses, clause, &Clause::name);
  return found != clauses.end() ? &*found : nullptr;
}

void assume_scope(const Scope* scope, Prover& prover, std::optional<Time> loop_start) {
  // The innermost facts matter most, should there be too many.
  constexpr size_t most_scopes = 64;
  for (size_t count = 0; scope != nullptr && count < most_scopes; scope = scope->parent) {
    count += scope->facts.empty() ? 0 : 1;
    for (const Polynomial& fact : scope->facts) {
      prover.assume(loop_start ? in_later_iteration(fact, *loop_start) : fact);
    }
  }
}

Prover History::prover_for(const Scope* scope) const {
  Prover prover(symbols);
  assume_scope(scope, prover);
  return prover;
}

bool is_local_to(const Program& program, const Path* path, Time start) {
  const Path* target = path->last_target;
  if (target == nullptr) {
    return path->root.birth >= start;
  }
  if (target->step->is_fresh) {
    return target->step->version >= start;
  }
  // An allocatable array or a container goes with its owner.
  const bool is_held_by_parameter = target->parent->last_target == nullptr &&
                                    path->root.variable != none &&
                                    program.variables[path->root.variable].has(Attribute::dummy);
  return target->step->is_restricted && target->step->is_reference && !is_held_by_parameter &&
         !is_behind_nameless_pointer(program, path) && is_local_to(program, target->parent, start);
}

bool is_behind_nameless_pointer(const Program& program, const Path* path) {
  const Path* first_target = nullptr;
  for (const Path* target = path->last_target; target != nullptr;
       target = target->parent->last_target) {
    if (target->step->is_fresh) {
      return false;
    }
    first_target = target;
  }
  if (first_target == nullptr) {
    return false;
  }
  const Root& root = path->root;
  const bool is_owned = first_target->step->is_restricted && first_target->step->is_reference &&
                        first_target->parent->is(Step::Kind::member);
  const bool is_parameter =
      root.variable != none && program.variables[root.variable].has(Attribute::dummy);
  return (root.kind == Root::Kind::temporary || root.is_callees) && (is_parameter || !is_owned);
}

}  // namespace limn::summary::loops
