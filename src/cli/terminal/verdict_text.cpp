#include "cli/terminal/verdict_text.h"

#include <fmt/format.h>

#include "base/host/text.h"
#include "summary/loops/spelling.h"
#include "summary/questions/questions.h"

namespace limn::cli {
namespace {

namespace loops = summary::loops;

std::string describe_doubt(const summary::Program& program, const loops::Doubt& doubt) {
  return fmt::format("{}: {}", loops::text_of(program, doubt.site), doubt.reason);
}

}  // namespace

std::string describe_briefly(const summary::Program& program, const loops::Verdict& verdict) {
  const auto& [dependences, doubts, assumptions, scopings] = verdict.judgement;
  if (!dependences.empty()) {
    return loops::describe(program, dependences[0]);
  }
  if (!doubts.empty()) {
    return describe_doubt(program, doubts[0]);
  }
  std::vector<std::string> parts = loops::scoping_clauses_of(verdict.clauses);
  if (!assumptions.empty()) {
    parts.push_back("if " + joined(assumptions, ", and "));
  }
  return joined(parts, " ");
}

std::vector<std::vector<std::string>> verdict_rows(const summary::Program& program,
                                                   const loops::Verdict& verdict) {
  using enum loops::Transfer::Direction;
  const auto& [dependences, doubts, assumptions, scopings] = verdict.judgement;
  const loops::Clauses& clauses = verdict.clauses;
  std::vector<std::vector<std::string>> rows;
  const auto add = [&](const char* heading, const std::string& text) {
    if (!text.empty()) {
      rows.push_back({heading, text});
    }
  };
  for (const loops::Dependence& each : dependences) {
    add("because", loops::describe(program, each));
  }
  for (const loops::Doubt& each : doubts) {
    add("because", describe_doubt(program, each));
  }
  for (const std::string& each : assumptions) {
    add("assumes", each);
  }
  add("clauses", joined(loops::scoping_clauses_of(clauses), " "));
  add("copyin", joined(clauses.texts_of(in), ", "));
  add("copyout", joined(clauses.texts_of(out), ", "));
  add("copy", joined(clauses.texts_of(both), ", "));
  add("deep copy", joined(clauses.members, ", "));
  return rows;
}

std::vector<std::vector<std::string>> directive_rows(const summary::Program& program,
                                                     const loops::Verdict& verdict,
                                                     const loops::Directive& directive) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(directive.needs.size());
  for (const std::string& each : directive.needs) {
    rows.push_back({"note", each});
  }
  if (directive.above.empty()) {
    return rows;
  }
  for (const summary::Index index : verdict.clauses.routines) {
    const summary::Function& callee = program.functions[index];
    rows.push_back({"routine", fmt::format("{} ({}) needs {}", program.full_name_of(callee),
                                           summary::place_text(program, callee, callee.line),
                                           directive.routine)});
  }
  for (const summary::Index index : verdict.clauses.callees_data) {
    rows.push_back(
        {"declare",
         fmt::format("a callee uses {}, which needs {} and an update of the device",
                     program.full_name_of(program.variables[index]), directive.declaration)});
  }
  return rows;
}

}  // namespace limn::cli
