#include "summary/loops/verdicts.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/error.h"
#include "base/host/stable_sort.h"
#include "base/host/text.h"
#include "summary/loops/scoping.h"
#include "summary/loops/statements_around.h"

namespace limn::summary::loops {
namespace {

template <typename Element>
void append(std::vector<Element>& elements, std::vector<Element> more) {
  std::ranges::move(more, std::back_inserter(elements));
}

// gfortran may make several loops of one array statement, or of one `forall`.
bool is_part_of(const Program& program, Code code, Index part) {
  const ProgramFunction& function = program.functions[code.function];
  const Loop& one = function.body.loops[part];
  const Loop& other = function.body.loops[code.loop];
  return part == code.loop ||
         (program.is_fortran(function) && one.is_array_statement == other.is_array_statement &&
          one.line == other.line && one.parent == other.parent);
}

bool is_within_array_statement(const Program& program, const History& history, const LoopRun& run,
                               Code code) {
  Index outer = run.parent;
  while (outer != none && history.loops[outer].index == none) {
    outer = history.loops[outer].parent;
  }
  return run.index == none && outer != none && history.loops[outer].is_own &&
         program.functions[code.function].body.loops[code.loop].is_array_statement &&
         is_part_of(program, code, history.loops[outer].index);
}

// The runs are all that the compiler has made of one loop. The judgement is the first one's.
void add_clauses(const JudgingContext& context, std::span<const LoopRun* const> runs,
                 const Judgement& judgement, Verdict& verdict) {
  const LoopRun& first = *runs.front();
  const bool takes_loop = first.has_plain_test && !named_inductions(first).empty();
  if (takes_loop || !context.program.is_fortran(context.program.functions[first.site.function])) {
    verdict.clauses = find_clauses(context, first, judgement, first);
    verdict.construct = takes_loop ? Verdict::Construct::loop : Verdict::Construct::none;
    return;
  }
  const WholeStatement statement = find_statement_around(context.program, context.history, runs);
  verdict.clauses =
      find_clauses(context, first, judgement, statement.can_be_region ? statement.run : first);
  verdict.construct =
      statement.can_be_region ? Verdict::Construct::region : Verdict::Construct::none;
}

bool is_listed(const Program& program, Code code) {
  const Body& body = program.functions[code.function].body;
  const Loop& own = body.loops[code.loop];
  const bool has_same_line =
      own.parent != none && body.loops[own.parent].line == own.line && own.is_array_statement;
  for (Index next = code.loop; next > 0 && body.loops[next - 1].line == own.line; --next) {
    if (is_part_of(program, code, next - 1)) {
      return false;
    }
  }
  return !has_same_line;
}

}  // namespace

Verdict Verdicts::of(Code loop) {
  const Program& program = outlines_.program();
  const ProgramFunction& function = program.functions[loop.function];
  const Body& body = function.body;
  if (history_ == nullptr || history_->function != loop.function) {
    history_ = replay(outlines_, loop.function, Following::callees_in_loops);
  }
  Verdict verdict{.code = loop, .line = program.source_line(function, body.loops[loop.loop].line)};
  for (Index outer = body.loops[loop.loop].parent; outer != none;
       outer = body.loops[outer].parent) {
    ++verdict.depth;
  }
  const Site site{
      .function = loop.function, .file = verdict.line.path, .line = verdict.line.number};
  Judgement& all = verdict.judgement;
  if (history_ == nullptr) {
    all.doubts.push_back(
        {.site = site,
         .reason = "its summary is too old to have its statements; compile it again"});
    return verdict;
  }
  const JudgingContext context{.program = program, .history = *history_, .overlaps = overlaps_};
  std::vector<const LoopRun*> runs;
  Judgement of_first;
  for (const LoopRun& run : history_->loops) {
    const bool is_itself = run.is_own && run.index != none && is_part_of(program, loop, run.index);
    if (!is_itself && !(run.is_own && is_within_array_statement(program, *history_, run, loop))) {
      continue;
    }
    Judgement own = judge(context, run);
    if (is_itself) {
      of_first = runs.empty() ? own : of_first;
      runs.push_back(&run);
    }
    append(all.dependences, std::move(own.dependences));
    append(all.doubts, std::move(own.doubts));
    append(all.assumptions, std::move(own.assumptions));
  }
  if (runs.empty() && all.parallel() == Parallel::yes) {
    all.doubts.push_back(
        {.site = site, .reason = "no way through its function is seen to reach it"});
  }
  std::ranges::sort(all.assumptions);
  all.assumptions.erase(std::ranges::unique(all.assumptions).begin(), all.assumptions.end());
  if (all.parallel() == Parallel::yes) {
    add_clauses(context, runs, of_first, verdict);
  } else {
    all.assumptions.clear();
  }
  if (all.parallel() == Parallel::no) {
    all.doubts.clear();
  }
  return verdict;
}

std::vector<Verdict> Verdicts::of_function(Index function) {
  std::vector<Verdict> verdicts;
  for (Index loop = 0; loop < program().functions[function].body.loops.size(); ++loop) {
    if (is_listed(program(), {.function = function, .loop = loop})) {
      verdicts.push_back(of({.function = function, .loop = loop}));
    }
  }
  return verdicts;
}

std::vector<Verdict> Verdicts::survey(std::string_view source) {
  const Program& program = outlines_.program();
  if (!source.empty() && std::ranges::none_of(program.paths, [&](const std::string& path) {
        return is_same_file(path, source);
      })) {
    throw Error(fmt::format("the summary has no source '{}'", source));
  }
  std::vector<Verdict> verdicts;
  for (Index index = 0; index < program.functions.size(); ++index) {
    const ProgramFunction& function = program.functions[index];
    for (Index loop = 0; loop < function.body.loops.size() && !function.has(Attribute::system);
         ++loop) {
      const SourceLine line = program.source_line(function, function.body.loops[loop].line);
      if (is_listed(program, {.function = index, .loop = loop}) &&
          (source.empty() || is_same_file(line.path, source))) {
        verdicts.push_back(of({.function = index, .loop = loop}));
      }
    }
  }
  sort_stably(verdicts,
              [](const Verdict& each) { return std::pair(each.line.path, each.line.number); });
  return verdicts;
}

}  // namespace limn::summary::loops
