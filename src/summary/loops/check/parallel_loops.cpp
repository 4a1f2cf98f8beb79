#include "summary/loops/check/parallel_loops.h"

#include <fmt/format.h>

#include <algorithm>

#include "summary/loops/check/constructs.h"
#include "summary/loops/clauses.h"
#include "summary/loops/scoping.h"
#include "summary/loops/spelling.h"

namespace limn::summary::loops {
namespace {

// Checks one directive that shares out iterations.
class LoopDirectiveCheck {
 public:
  LoopDirectiveCheck(const JudgingContext& context, Index index, Findings& findings)
      : context_(context),
        program_(context.program),
        history_(context.history),
        index_(index),
        directive_(history_.directives[index]),
        team_(find_around(history_, index, starts_threads)),
        is_fortran_(program_.is_fortran(program_.functions[history_.function])),
        findings_(findings) {
    for (const LoopRun& loop : history_.loops) {
      if (loop.is_own && directive_.has(loop.first)) {
        indexes_.insert(loop.inductions.begin(), loop.inductions.end());
      }
    }
  }

  void check() {
    JudgingContext protecting = context_;
    protecting.protection_of = [this](const Event& event) { return protection_of(event); };
    int64_t left = directive_.find_clause("collapse")->number;
    for (Index each = directive_.first_loop; each < history_.loops.size() && left > 0; ++each) {
      const LoopRun& loop = history_.loops[each];
      if (!loop.is_own || loop.index == none || !directive_.has(loop.first)) {
        continue;
      }
      if (left-- == directive_.find_clause("collapse")->number) {
        check_copies(loop);
      }
      // Locks, threads' numbers and `depend` keep iterations apart in ways that are not followed.
      if (coordinates_threads(loop) ||
          (directive_.find_clause("ordered") != nullptr && has_waits(loop))) {
        findings_.add_unjudged(loop.site);
      } else {
        report(loop, judge(protecting, loop));
      }
    }
  }

 private:
  std::span<const Event> events_of(const LoopRun& loop) const {
    return std::span(history_.events).subspan(loop.first, loop.end - loop.first);
  }

  bool coordinates_threads(const LoopRun& loop) const {
    return std::ranges::any_of(events_of(loop), [&](const Event& each) {
      return each.kind == Event::Kind::unknown && each.subject != none &&
             (program_.functions[each.subject].name.contains("lock") ||
              program_.functions[each.subject].name.contains("thread_num"));
    });
  }

  bool has_waits(const LoopRun& loop) const {
    return std::ranges::any_of(events_of(loop), [&](const Event& each) {
      const DirectiveRun* inner =
          each.kind == Event::Kind::directive_start ? &history_.directives[each.subject] : nullptr;
      return inner != nullptr && inner->has_word("ordered") && inner->first == inner->end;
    });
  }

  // A loop that is in no parallel region of its function is called by each thread of one.
  bool is_threads_own(const Path* path) const {
    if (path->root.variable != none &&
        program_.variables[path->root.variable].has(Attribute::thread_private)) {
      return true;
    }
    if (team_ != nullptr) {
      return is_local_to(program_, path, team_->start) ||
             (team_->find_clause("default private") != nullptr && !is_named_shared(path));
    }
    const bool is_static = path->root.variable != none &&
                           program_.variables[path->root.variable].has(Attribute::saved);
    return !directive_.has_word("simd") && !is_static && is_local_to(program_, path, 0);
  }

  bool is_named_shared(const Path* path) const {
    return std::ranges::any_of(team_->clauses, [&](const Clause& each) {
      return each.name == "shared" && names_object(each, path);
    });
  }

  Protection protection_of(const Event& event) const {
    const bool has_own_index =
        indexes_.contains(event.path) &&
        (is_fortran_ || is_acc(directive_) || is_directives_index(event.path));
    if (has_own_index || is_threads_own(event.path) ||
        is_privatized(history_, event.directive, event.path)) {
      return Protection::own_copy;
    }
    // A critical section holds back only the threads of its own team.
    const auto is_distribute = [](const DirectiveRun& each) { return each.has_word("distribute"); };
    const DirectiveRun* teams = find_around(history_, index_, is_distribute);
    const bool is_over_teams = teams != nullptr && teams->site == directive_.site;
    const auto excludes = [&](const DirectiveRun& each) {
      return each.has_word("atomic") || (each.has_word("critical") && !is_over_teams) ||
             each.has_word("ordered");
    };
    return find_around(history_, event.directive, excludes) != nullptr ? Protection::exclusive
                                                                       : Protection::none;
  }

  // Returns whether it is the index of a loop that a directive takes.
  bool is_directives_index(const Path* path) const {
    return std::ranges::any_of(history_.directives, [&](const DirectiveRun& each) {
      const Clause* collapse = each.find_clause("collapse");
      for (Index level = 0; collapse != nullptr && level < collapse->number &&
                            each.first_loop + level < history_.loops.size();
           ++level) {
        if (contains(history_.loops[each.first_loop + level].inductions, path)) {
          return directive_.start <= each.start && each.end <= directive_.end;
        }
      }
      return false;
    });
  }

  void report_scoping(const Scoping& scoping) {
    const std::string& name = scoping.name;
    const std::string place = text_of(program_, scoping.site);
    if (scoping.role == Scoping::Role::reduction) {
      findings_.add(directive_.site, Finding::Kind::missing_reduction, name,
                    fmt::format("every iteration updates {} at {}; add reduction({}:{})", name,
                                place, name_of_reduction(scoping.operation, is_fortran_), name));
    } else if (!is_acc(directive_) || scoping.is_array) {
      // OpenACC's compilers give each iteration its own scalars.
      const bool is_last = scoping.role == Scoping::Role::last_private && !is_acc(directive_);
      findings_.add(directive_.site, Finding::Kind::missing_private, name,
                    fmt::format("every iteration writes {} at {}; add {}({})", name, place,
                                is_last ? "lastprivate" : "private", name));
    }
  }

  void report(const LoopRun& loop, const Judgement& judgement) {
    for (const Scoping& each : judgement.scopings) {
      if (!contains(loop.inductions, each.path)) {
        report_scoping(each);
      }
    }
    for (const Dependence& each : judgement.dependences) {
      if (each.kind == Dependence::Kind::exit || each.kind == Dependence::Kind::order ||
          each.is_of_index || (each.is_scratch_scalar && is_acc(directive_))) {
        continue;
      }
      findings_.add(directive_.site, Finding::Kind::race, each.variable,
                    fmt::format("the iterations of the loop at line {} race: {}", loop.site.line,
                                describe(program_, each)));
    }
    if (judgement.parallel() == Parallel::unknown) {
      findings_.add_unjudged(loop.site);
    }
  }

  // Only a clause of the loop's own construct can be judged by the loop alone.
  void check_copies(const LoopRun& loop) {
    const DirectiveRun* compute = find_around(history_, index_, is_compute_construct);
    if (compute == nullptr || compute->site != directive_.site) {
      return;
    }
    const Judgement judgement = judge(context_, loop);
    Clauses clauses;
    if (judgement.parallel() == Parallel::yes) {
      find_transfers(context_, loop, judgement, clauses);
    }
    for (const Transfer& transfer : clauses.transfers) {
      const auto copies_it = [&](const Clause& each) {
        return each.name == "copy" && names_object(each, transfer.path);
      };
      if (transfer.direction == Transfer::Direction::out && !transfer.has_section &&
          std::ranges::any_of(compute->clauses, copies_it)) {
        findings_.add(
            directive_.site, Finding::Kind::needless_copy, transfer.text,
            fmt::format("all of {} is overwritten, so it need not be copied to the device; use {}",
                        transfer.text, is_acc(directive_) ? "copyout" : "map(from:)"));
      }
    }
  }

  const JudgingContext& context_;
  const Program& program_;
  const History& history_;
  Index index_;
  const DirectiveRun& directive_;
  const DirectiveRun* team_;
  bool is_fortran_;
  Findings& findings_;
  std::set<const Path*> indexes_;  // Of the function's loops within the directive.
};

}  // namespace

void check_parallel_loops(const JudgingContext& context, Findings& findings) {
  const History& history = context.history;
  for (Index index = 0; index < history.directives.size(); ++index) {
    const DirectiveRun& directive = history.directives[index];
    if (directive.site.function == history.function && shares_iterations(history, directive)) {
      LoopDirectiveCheck(context, index, findings).check();
    }
  }
}

}  // namespace limn::summary::loops
