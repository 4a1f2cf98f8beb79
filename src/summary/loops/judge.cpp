// The judge's part for what each storage's own accesses show.

#include "summary/loops/judge.h"

#include <fmt/format.h>

#include "summary/loops/scoping.h"
#include "summary/questions/names.h"

namespace limn::summary::loops {
namespace {

// Each pair of accesses takes a proof, so their number is limited.
constexpr size_t most_tests = 50'000;

// A proof that fails takes the longest, and after the first, more only look for a surer conflict.
constexpr size_t most_failed_tests = 50;

}  // namespace

bool is_of_array_statement(const Program& program, const History& history, const LoopRun& loop) {
  if (loop.index == none) {
    return loop.parent != none &&
           is_of_array_statement(program, history, history.loops[loop.parent]);
  }
  return program.functions[loop.site.function].body.loops[loop.index].is_array_statement;
}

Judgement Judge::judge() && {
  gather();
  // An intrinsic such as `any` or `maxval` is parallel, however the compiler has spelled it out.
  if (!is_array_statement_) {
    judge_counting();
  }
  for (const auto& [id, accesses] : storages_) {
    if (std::ranges::any_of(accesses, is_write)) {
      judge_storage(accesses);
    }
  }
  if (judgement_.parallel() == Parallel::yes) {
    judge_overlaps();
  }
  // A clause copies the last iteration's value out, even if there is none.
  if (contains(judgement_.scopings, Scoping::Role::last_private, &Scoping::role) &&
      !history_.prover_for(loop_.scope->parent).is_at_most(0, loop_.limit.with(loop_.counter, 0))) {
    judgement_.assumptions.emplace_back("the loop runs at least once");
  }
  for (const Symbol each : test_.assumed_lengths()) {
    judgement_.assumptions.push_back(speller_.text_of(Polynomial(each)).value_or("") +
                                     " is not negative");
  }
  return std::move(judgement_);
}

std::string Judge::name_in(const Event& event) const {
  return name_of(program_, named_path_of(program_, event, loop_.start), is_fortran_);
}

Protection Judge::protection_of(const Event& event) const {
  return context_.protection_of ? context_.protection_of(event) : Protection::none;
}

void Judge::doubt(const Site& site, std::string reason) {
  if (!contains(judgement_.doubts, reason, &Doubt::reason)) {
    judgement_.doubts.push_back({.site = site, .reason = std::move(reason)});
  }
}

void Judge::add_dependence(Dependence dependence) {
  const auto is_alike = [&](const Dependence& each) {
    return each.variable == dependence.variable;
  };
  if (std::ranges::none_of(judgement_.dependences, is_alike)) {
    judgement_.dependences.push_back(std::move(dependence));
  }
}

void Judge::note_hindrance(const Event& event) {
  const std::string callee =
      event.subject != none ? without_template_arguments(program_.functions[event.subject].name)
                            : "";
  if (event.kind == Event::Kind::unknown) {
    doubt(event.site, callee.empty() ? fmt::format("it has {}", event.what)
                                     : fmt::format("it calls {}, {}", callee, event.what));
  } else if (event.kind == Event::Kind::ordered) {
    add_dependence({.kind = Dependence::Kind::order,
                    .variable = callee,
                    .earlier = event.site,
                    .later = event.site});
  } else {
    add_dependence({.kind = Dependence::Kind::exit, .earlier = event.site, .later = loop_.site});
  }
}

// Returns whether each thread has its own anyway, and notes where that is not the one that is
// meant.
bool Judge::is_settled_by_name(const Event& access) {
  const Index variable = access.path->root.variable;
  if (contains(loop_.inductions, access.path)) {
    if (variable != none && !reaches_own_copy(access, loop_)) {
      add_dependence(
          {.variable = name_in(access),
           .earlier = loop_.site,
           .later = access.site,
           .note = "that line would not see a thread's own index, so pass it as an argument"});
    }
    return true;
  }
  const bool is_statements_own = is_array_statement_ && variable == none &&
                                 access.path->root.kind == Root::Kind::temporary &&
                                 access.path->last_target == nullptr;
  if (is_statements_own || protection_of(access) == Protection::own_copy) {
    return true;
  }
  if (variable != none && program_.variables[variable].has(Attribute::thread_private)) {
    doubt(access.site,
          fmt::format("each thread has its own {}", program_.variables[variable].name));
  }
  return false;
}

// Repeats of an access under the same conditions are left out, unless they differ for a clause.
void Judge::gather() {
  std::set<std::tuple<const Path*, const Path*, Event::Kind, const Scope*, Op, bool, bool, Index>>
      seen;
  for (Index index = loop_.first; index < loop_.end; ++index) {
    const Event& event = history_.events[index];
    if (event.kind == Event::Kind::unknown || event.kind == Event::Kind::ordered ||
        event.kind == Event::Kind::stop) {
      note_hindrance(event);
    }
    if (!event.is_access() || is_local_to(program_, event.path, loop_.start) ||
        is_settled_by_name(event)) {
      continue;
    }
    if (seen.emplace(event.path, event.spelled, event.kind, event.scope,
                     event.is_revealed ? Op::unknown : event.reduction,
                     loop_.has(event.covered_since),
                     event.is_guess || event.held_since < loop_.start, event.directive)
            .second) {
      storages_[event.path->storage->id].push_back(&event);
    }
  }
}

void Judge::judge_counting() {
  if (loop_.early_exit) {
    add_dependence(
        {.kind = Dependence::Kind::exit, .earlier = *loop_.early_exit, .later = loop_.site});
  }
  if (!loop_.is_counted) {
    doubt(loop_.site, "how often it runs is not known when it starts");
  }
  const std::vector<const Path*> indexes = named_inductions(loop_);
  for (const Path* each : indexes) {
    const std::string name = name_of(program_, each, is_fortran_);
    if (each != indexes[0]) {
      add_dependence({.variable = name,
                      .earlier = loop_.site,
                      .later = loop_.site,
                      .note = "only one index can be stepped",
                      .is_of_index = true});
    } else if (is_live_after(program_, history_, loop_, each)) {
      judgement_.scopings.push_back(
          {.role = Scoping::Role::last_private, .path = each, .name = name, .site = loop_.site});
    }
  }
}

Dependence::Kind Judge::kind_of(const Conflict& conflict) {
  if (!is_write(conflict.later)) {
    return Dependence::Kind::flow;
  }
  return is_write(conflict.earlier) ? Dependence::Kind::output : Dependence::Kind::anti;
}

bool Judge::is_worth_testing(const Event* earlier, const Event* later, bool are_one_storage) const {
  const bool are_both_exclusive = protection_of(*earlier) == Protection::exclusive &&
                                  protection_of(*later) == Protection::exclusive;
  // An array statement assigns each element once.
  const bool is_settled = is_array_statement_ && is_write(earlier) && is_write(later) &&
                          earlier->path->is(Step::Kind::element);
  const bool has_own_value = !is_write(later) && loop_.has(later->covered_since);
  return (is_write(earlier) || is_write(later)) && !are_both_exclusive && !is_settled &&
         !has_own_value &&
         (!are_one_storage || cast_in(earlier->path) != nullptr ||
          cast_in(later->path) != nullptr ||
          may_share_bytes(earlier->path->object, later->path->object));
}

Conflict Judge::find_conflict(const Accesses& first, const Accesses& second) {
  Conflict worst;
  size_t failure_count = 0;
  for (const Event* earlier : first) {
    for (const Event* later : second) {
      Conflict conflict{.earlier = earlier, .later = later};
      if (!is_worth_testing(earlier, later, &first == &second) ||
          (worst.result == TestResult::surely && kind_of(conflict) >= kind_of(worst))) {
        continue;
      }
      conflict.result =
          ++test_count_ <= most_tests ? test_.test(*earlier, *later) : TestResult::perhaps;
      if (conflict.result > worst.result || (conflict.result == TestResult::surely)) {
        worst = conflict;
      }
      if (conflict.result == TestResult::perhaps && ++failure_count > most_failed_tests) {
        return worst;
      }
    }
  }
  return worst;
}

void Judge::report(const Conflict& conflict, const std::string& note) {
  if (conflict.result == TestResult::never) {
    return;
  }
  const std::string name =
      name_in(is_write(conflict.earlier) ? *conflict.earlier : *conflict.later);
  const bool has_rows = conflict.result == TestResult::if_rows_overlap;
  if (const auto shared =
          has_rows ? context_.overlaps.find_shared_rows(conflict.earlier->path) : std::nullopt) {
    doubt(conflict.earlier->site,
          fmt::format("the pointers on the way to {} lead into one array after {}", name,
                      text_of(program_, *shared)));
  } else if (has_rows) {
    judgement_.assumptions.push_back(
        fmt::format("the pointers on the way to {} lead to different memory", name));
  } else if (conflict.result == TestResult::surely) {
    add_dependence({.kind = kind_of(conflict),
                    .variable = name,
                    .earlier = conflict.earlier->site,
                    .later = conflict.later->site,
                    .note = note});
  } else if (!conflict.earlier->is_guess && !conflict.later->is_guess) {
    const Site& other = conflict.later->site;
    doubt(conflict.earlier->site,
          fmt::format("two iterations may use the same part of {}, here{}{}", name,
                      other == conflict.earlier->site ? "" : " and at " + text_of(program_, other),
                      note.empty() ? "" : "; " + note));
  } else if (judgement_.parallel() == Parallel::yes) {
    doubt(conflict.earlier->site, fmt::format("a callee may change {}", name));
  }
}

void Judge::judge_storage(const Accesses& accesses) {
  const Event& first = **std::ranges::find_if(accesses, is_write);
  if (is_behind_nameless_pointer(program_, first.path)) {
    doubt(first.site, "it writes through a pointer that is not followed");
    return;
  }
  const Conflict conflict = find_conflict(accesses, accesses);
  const ScopingOrReason scoping = conflict.result >= TestResult::perhaps
                                      ? find_scoping(program_, history_, loop_, accesses)
                                      : ScopingOrReason();
  if (!scoping.role) {
    written_.push_back(&accesses);
    report(conflict, scoping.reason);
    if (conflict.result == TestResult::surely && !judgement_.dependences.empty()) {
      judgement_.dependences.back().is_scratch_scalar =
          scoping.is_scratch && !has_elements(first.path);
    }
  } else if (first.path->root.variable != none) {
    judgement_.scopings.push_back({.role = *scoping.role,
                                   .path = first.path,
                                   .name = name_of(program_, first.path->storage, is_fortran_),
                                   .operation = first.reduction,
                                   .is_array = has_elements(first.path),
                                   .site = first.site});
    written_.push_back(&accesses);
  }
}

}  // namespace limn::summary::loops
