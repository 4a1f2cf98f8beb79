#include "summary/loops/verdicts.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/error.h"
#include "base/host/stable_sort.h"
#include "base/host/text.h"
#include "summary/loops/scoping.h"

namespace limn::summary::loops {
namespace {

template <typename Element>
void append(std::vector<Element>& elements, std::vector<Element> more) {
  std::ranges::move(more, std::back_inserter(elements));
}

// A compiler may make several loops of one array statement, or of one `do concurrent`.
bool is_part_of(const Body& body, Index part, Index loop) {
  const Loop& one = body.loops[part];
  const Loop& other = body.loops[loop];
  return part == loop || (one.is_array_statement && other.is_array_statement &&
                          one.line == other.line && one.parent == other.parent);
}

bool is_within_array_statement(const History& history, const Body& body, const LoopRun& run,
                               Index loop) {
  Index outer = run.parent;
  while (outer != none && history.loops[outer].index == none) {
    outer = history.loops[outer].parent;
  }
  return run.index == none && outer != none && history.loops[outer].is_own &&
         body.loops[loop].is_array_statement && is_part_of(body, history.loops[outer].index, loop);
}

// What one loop of a statement writes and the next reads has to go both ways.
void add_transfers(Clauses& all, Clauses more) {
  for (Transfer& each : more.transfers) {
    const auto same = std::ranges::find(all.transfers, each.text, &Transfer::text);
    if (same == all.transfers.end()) {
      all.transfers.push_back(std::move(each));
    } else if (same->direction != each.direction) {
      same->direction = Transfer::Direction::both;
    }
  }
  append(all.needs, std::move(more.needs));
  append(all.members, std::move(more.members));
}

bool is_listed(const Body& body, Index loop) {
  const Loop& own = body.loops[loop];
  const bool has_same_line =
      own.parent != none && body.loops[own.parent].line == own.line && own.is_array_statement;
  for (Index next = loop; next > 0 && body.loops[next - 1].line == own.line; --next) {
    if (is_part_of(body, next - 1, loop)) {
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
  size_t count = 0;
  for (const LoopRun& run : history_->loops) {
    const bool is_itself =
        run.is_own && run.index != none && is_part_of(body, run.index, loop.loop);
    if (!is_itself && !(run.is_own && is_within_array_statement(*history_, body, run, loop.loop))) {
      continue;
    }
    Judgement own = judge(context, run);
    if (own.parallel() == Parallel::yes && is_itself && count++ == 0) {
      verdict.clauses = find_clauses(context, run, own);
      verdict.takes_loop_directive = run.has_plain_test && !named_inductions(run).empty();
    } else if (own.parallel() == Parallel::yes && is_itself) {
      add_transfers(verdict.clauses, find_clauses(context, run, own));
    }
    append(all.dependences, std::move(own.dependences));
    append(all.doubts, std::move(own.doubts));
    append(all.assumptions, std::move(own.assumptions));
  }
  if (count == 0 && all.parallel() == Parallel::yes) {
    all.doubts.push_back(
        {.site = site, .reason = "no way through its function is seen to reach it"});
  }
  std::ranges::sort(all.assumptions);
  all.assumptions.erase(std::ranges::unique(all.assumptions).begin(), all.assumptions.end());
  if (all.parallel() != Parallel::yes) {
    verdict.clauses = {};
    all.assumptions.clear();
  }
  if (all.parallel() == Parallel::no) {
    all.doubts.clear();
  }
  return verdict;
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
      if (is_listed(function.body, loop) && (source.empty() || is_same_file(line.path, source))) {
        verdicts.push_back(of({.function = index, .loop = loop}));
      }
    }
  }
  sort_stably(verdicts,
              [](const Verdict& each) { return std::pair(each.line.path, each.line.number); });
  return verdicts;
}

}  // namespace limn::summary::loops
