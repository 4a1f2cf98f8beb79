#include "summary/loops/statements_around.h"

#include <algorithm>

#include "summary/loops/scoping.h"

namespace limn::summary::loops {
namespace {

bool is_within(const Scope* scope, const Scope* outer) {
  while (scope != nullptr && scope != outer) {
    scope = scope->parent;
  }
  return scope != nullptr;
}

// Adds the events before and after the run that are on the statement's lines. Those of a callee
// follow that of its call.
void extend(const History& history, LoopRun& run, uint32_t last_line) {
  const auto is_callees = [&](Index event) {
    return history.events[event].site.function != history.function;
  };
  const auto belongs = [&](Index event) {
    const uint32_t line = history.events[event].site.line;
    return is_callees(event) || (run.site.line <= line && line <= last_line);
  };
  const Span all = run.parent != none ? Span(history.loops[run.parent])
                                      : Span{.end = static_cast<Index>(history.events.size())};
  for (Index event = run.first; event > all.first && belongs(event - 1); --event) {
    run.first = is_callees(event - 1) ? run.first : event - 1;
  }
  while (run.end < all.end && belongs(run.end)) {
    ++run.end;
  }
}

// The mask of a `where` block outlives the statement that makes it.
bool shares_temporary(const History& history, const Span& span) {
  std::set<const Path*> inside;
  std::set<const Path*> outside;
  for (Index index = 0; index < history.events.size(); ++index) {
    const Event& event = history.events[index];
    if (event.is_access() && event.path->root.variable == none &&
        event.path->root.kind != Root::Kind::given && has_elements(event.path)) {
      (span.has(index) ? inside : outside).insert(event.path->start);
    }
  }
  return std::ranges::any_of(inside, [&](const Path* each) { return outside.contains(each); });
}

// It cannot if it does what a device cannot, or is the head of an `if` or of a loop.
bool can_be_region(const History& history, const LoopRun& run) {
  for (Index index = run.first; index < run.end; ++index) {
    const Event& event = history.events[index];
    if (event.kind == Event::Kind::unknown || event.kind == Event::Kind::ordered ||
        event.kind == Event::Kind::stop ||
        (event.kind == Event::Kind::loop_start && history.loops[event.subject].end > run.end)) {
      return false;
    }
  }
  const Scope* next = run.end < history.events.size() ? history.events[run.end].scope : nullptr;
  return (next == nullptr || !next->is_branch ||
          is_within(history.events[run.first].scope, next)) &&
         !shares_temporary(history, run);
}

}  // namespace

WholeStatement find_statement_around(const Program& program, const History& history,
                                     std::span<const LoopRun* const> loops) {
  LoopRun run = *loops.front();
  uint32_t last_line = 0;
  for (const LoopRun* each : loops) {
    last_line =
        std::max(last_line, program.functions[history.function].body.loops[each->index].last_line);
  }
  run.end = loops.back()->end;
  extend(history, run, last_line);
  run.all_iterations_write.clear();
  for (const LoopRun* each : loops) {
    run.inductions.insert(run.inductions.end(), each->inductions.begin(), each->inductions.end());
    if (is_within(history.events[run.first].scope, each->scope->parent)) {
      std::ranges::copy(each->all_iterations_write, std::back_inserter(run.all_iterations_write));
    }
  }
  const bool is_region = can_be_region(history, run);
  return {.run = std::move(run), .can_be_region = is_region};
}

}  // namespace limn::summary::loops
