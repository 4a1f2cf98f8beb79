#include "query/summary/relations.h"

#include <map>
#include <ranges>

#include "query/steps/frames.h"
#include "summary/questions/uses.h"

namespace limn::query {
namespace {

// A relation has the lines of its user's own file, and not those of an included one.
void add_line(const summary::Program& program, uint32_t line, Relation& relation) {
  if (program.source_line(program.functions[relation.user], line).number == line) {
    relation.lines.insert(line);
  }
}

std::vector<Relation> relate_calls(const summary::Program& program,
                                   const summary::CallAnswer& calls) {
  std::vector<Relation> relations;
  for (const summary::Related& related : calls.functions) {
    if (is_device_detail(program.functions[related.function].name)) {
      continue;
    }
    const summary::Edge& first = related.edges[0];
    Relation relation{.other = related.function,
                      .user = first.caller,
                      .note = first.kind == summary::Edge::Kind::direct ? "" : name_of(first.kind)};
    for (const summary::Edge& edge : related.edges) {
      add_line(program, edge.call->line, relation);
    }
    relations.push_back(std::move(relation));
  }
  return relations;
}

std::vector<Relation> relate_globals(const summary::Program& program, summary::Index index,
                                     summary::Access::Kind kind) {
  const summary::Function& function = program.functions[index];
  std::map<summary::Index, Relation> by_variable;
  for (const summary::Access& access : function.body.accesses) {
    const summary::Variable& variable = program.variables[access.variable];
    if (access.kind == kind && !is_device_detail(variable.name) &&
        (program.is_nonlocal(access.variable, index) || variable.has(summary::Attribute::saved))) {
      const Relation first{.other = access.variable,
                           .user = index,
                           .note = access.depth != 0 ? "what it points to" : ""};
      add_line(program, access.line, by_variable.try_emplace(access.variable, first).first->second);
    }
  }
  const auto relations = std::views::values(by_variable);
  return {relations.begin(), relations.end()};
}

std::string_view note_on(const summary::Use& use) {
  if (!use.is_certain) {
    return "perhaps";
  }
  return use.is_indirect ? "what it points to" : "";
}

// A function gets a row for each kind of note, so that no note is false of a line.
std::vector<Relation> relate_users(const summary::Program& program,
                                   std::span<const summary::Use> uses, summary::Access::Kind kind) {
  std::map<std::pair<summary::Index, std::string_view>, Relation> by_function;
  for (const summary::Use& use : uses) {
    if (use.access->kind == kind) {
      const Relation first{.other = use.function, .user = use.function, .note = note_on(use)};
      add_line(program, use.access->line,
               by_function.try_emplace({use.function, first.note}, first).first->second);
    }
  }
  const auto relations = std::views::values(by_function);
  return {relations.begin(), relations.end()};
}

}  // namespace

Relations relations_of(const summary::Program& program, summary::Index function) {
  const summary::CallAnswer callers = callers_of(program, function, /*is_transitive=*/false);
  const summary::CallAnswer callees =
      callees_of(program, {.function = function}, /*is_transitive=*/false);
  std::set<std::string> gaps(callers.gaps.begin(), callers.gaps.end());
  gaps.insert(callees.gaps.begin(), callees.gaps.end());
  return {.callers = relate_calls(program, callers),
          .callees = relate_calls(program, callees),
          .reads = relate_globals(program, function, summary::Access::Kind::read),
          .writes = relate_globals(program, function, summary::Access::Kind::write),
          .gaps = {gaps.begin(), gaps.end()}};
}

VariableUsers users_of(const summary::Program& program, summary::Index variable) {
  const summary::UsesAnswer answer = uses_of(program, {.variable = variable});
  return {.readers = relate_users(program, answer.uses, summary::Access::Kind::read),
          .writers = relate_users(program, answer.uses, summary::Access::Kind::write),
          .gaps = answer.gaps};
}

}  // namespace limn::query
