#include "protocol/json/port_json.h"

#include "base/host/array_text.h"
#include "summary/loops/spelling.h"

namespace limn::protocol {
namespace {

namespace loops = summary::loops;

void write_source_line(JsonWriter& json, const summary::SourceLine& line) {
  json.key("file").string_or_null(line.path).key("line").number(line.number);
}

void write_site(JsonWriter& json, const summary::Program& program, const loops::Site& site) {
  write_source_line(json, loops::line_of(program, site));
  json.key("function").string(program.functions[site.function].name);
}

void write_dependence(JsonWriter& json, const summary::Program& program,
                      const loops::Dependence& dependence) {
  json.begin_object().key("variable").string_or_null(dependence.variable);
  json.key("kind").string(loops::name_of(dependence.kind)).key("lines").begin_array();
  json.number(dependence.earlier.line).number(dependence.later.line).end_array();
  write_site(json.key("earlier").begin_object(), program, dependence.earlier);
  write_site(json.end_object().key("later").begin_object(), program, dependence.later);
  json.end_object().key("message").string(loops::describe(program, dependence)).end_object();
}

void write_clauses(JsonWriter& json, const loops::Clauses& clauses) {
  using enum loops::Transfer::Direction;
  write_strings(json.begin_object().key("private"), clauses.privates);
  write_strings(json.key("lastprivate"), clauses.last_privates);
  json.key("reduction").begin_object();
  for (const auto& [operation, names] : clauses.reductions) {
    write_strings(json.key(operation), names);
  }
  write_strings(json.end_object().key("copyin"), clauses.texts_of(in));
  write_strings(json.key("copyout"), clauses.texts_of(out));
  write_strings(json.key("copy"), clauses.texts_of(both));
  json.end_object();
}

template <typename Entities>
void write_full_names(JsonWriter& json, const summary::Program& program, const Entities& entities,
                      std::span<const summary::Index> indexes) {
  json.begin_array();
  for (const summary::Index index : indexes) {
    json.string(program.full_name_of(entities[index]));
  }
  json.end_array();
}

}  // namespace

void write_port(JsonWriter& json, const summary::Program& program, const loops::LoopPort& port) {
  const loops::Verdict verdict = port.verdict.value_or(loops::Verdict());
  const auto& [dependences, doubts, assumptions, scopings] = verdict.judgement;
  json.key("parallel")
      .string_or_null(port.verdict ? loops::name_of(verdict.judgement.parallel()) : "");
  json.key("dependences").begin_array();
  for (const loops::Dependence& each : dependences) {
    write_dependence(json, program, each);
  }
  json.end_array().key("reasons").begin_array();
  for (const loops::Doubt& each : doubts) {
    write_site(json.begin_object(), program, each.site);
    json.key("message").string(each.reason).end_object();
  }
  write_strings(json.end_array().key("assumes"), assumptions);
  const loops::Clauses& clauses = verdict.clauses;
  write_clauses(json.key("clauses"), clauses);
  json.key("collapse").number(clauses.collapse);
  write_full_names(json.key("routines"), program, program.functions, clauses.routines);
  write_full_names(json.key("routine_data"), program, program.variables, clauses.callees_data);
  write_strings(json.key("deep_copy"), clauses.members);
  const loops::Directive& directive = port.directive;
  json.key("directive").string_or_null(directive.above);
  json.key("end_directive").string_or_null(directive.below);
  write_strings(json.key("needs"), directive.needs);
}

void write_surveyed_loop(JsonWriter& json, const summary::Program& program,
                         const loops::Verdict& verdict) {
  const summary::Function& function = program.functions[verdict.code.function];
  const summary::Loop& loop = function.body.loops[verdict.code.loop];
  write_source_line(json, verdict.line);
  json.key("function").string(function.name).key("depth").number(verdict.depth);
  json.key("array_statement").boolean(loop.is_array_statement);
  write_port(json, program, {.verdict = verdict, .directive = {.needs = verdict.clauses.needs}});
}

void write_port_check(JsonWriter& json, const summary::Program& program,
                      const loops::PortCheck& check) {
  json.key("directives").number(check.directive_count).key("warnings").begin_array();
  for (const loops::Finding& each : check.findings) {
    write_source_line(json.begin_object(), {.path = each.file, .number = each.line});
    json.key("function").string(program.functions[each.function].name);
    write_strings(json.key("kind").string(loops::name_of(each.kind)).key("names"), each.names);
    json.key("message").string(each.message).end_object();
  }
  json.end_array().key("complete").boolean(check.gaps.empty());
  write_strings(json.key("incomplete"), check.gaps);
}

}  // namespace limn::protocol
