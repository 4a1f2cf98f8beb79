#include "summary/loops/judgement.h"

#include <fmt/format.h>

#include "summary/loops/judge.h"

namespace limn::summary::loops {

std::string_view name_of(Parallel parallel) {
  constexpr std::array names = {"yes", "no", "unknown"};
  return names[std::to_underlying(parallel)];
}

std::string_view name_of(Dependence::Kind kind) {
  constexpr std::array names = {"flow", "anti", "output", "exit", "order"};
  return names[std::to_underlying(kind)];
}

std::string describe(const Program& program, const Dependence& dependence) {
  using enum Dependence::Kind;
  const std::string earlier = text_of(program, dependence.earlier);
  const std::string later = text_of(program, dependence.later);
  if (dependence.kind == exit) {
    return fmt::format("an iteration may end the loop, at {}", earlier);
  }
  if (dependence.kind == order) {
    return fmt::format("the order of the calls of {} matters, at {}", dependence.variable, earlier);
  }
  return fmt::format("{} is {} at {}, and {} at {} in a later iteration{}{}", dependence.variable,
                     dependence.kind == anti ? "read" : "written", earlier,
                     dependence.kind == flow ? "read" : "written", later,
                     dependence.note.empty() ? "" : "; ", dependence.note);
}

Parallel Judgement::parallel() const {
  if (!dependences.empty()) {
    return Parallel::no;
  }
  return doubts.empty() ? Parallel::yes : Parallel::unknown;
}

Judgement judge(const JudgingContext& context, const LoopRun& loop) {
  return Judge(context, loop).judge();
}

}  // namespace limn::summary::loops
