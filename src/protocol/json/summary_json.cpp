#include "protocol/json/summary_json.h"

#include "base/host/array_text.h"
#include "protocol/json/port_json.h"

namespace limn::protocol {

using summary::Attribute;
using summary::Index;

std::string_view plural_of(summary::Access::Kind kind) {
  constexpr std::array<std::string_view, 3> words = {"reads", "writes", "mentions"};
  return words[static_cast<size_t>(kind)];
}

std::string_view SummaryWriter::function_name(Index index) const {
  return index != summary::none ? std::string_view(program_.functions[index].name) : "";
}

std::string_view SummaryWriter::variable_name(Index index) const {
  return index != summary::none ? std::string_view(program_.variables[index].name) : "";
}

void SummaryWriter::write_entity(const summary::Entity& entity) {
  json_.key("name").string(entity.name).key("linkage_name").string_or_null(entity.linkage_name);
  json_.key("module").string_or_null(entity.module);
  json_.key("host").string_or_null(function_name(entity.host));
  json_.key("file").string_or_null(program_.path_of(entity)).key("line");
  entity.line != 0 ? json_.number(entity.line) : json_.null();
}

void SummaryWriter::write_function(Index index) {
  write_entity(program_.functions[index]);
  if (has_ids_) {
    json_.key("id").string(known_.function_id(index));
  }
}

void SummaryWriter::write_variable(Index index) {
  write_entity(program_.variables[index]);
  if (has_ids_) {
    json_.key("id").string(known_.variable_id(index));
  }
}

void SummaryWriter::write_subject(Index function) {
  json_.key("function").begin_object();
  write_function(function);
  json_.end_object();
}

void SummaryWriter::write_place(Index function, uint32_t line) {
  const summary::SourceLine found = program_.source_line(program_.functions[function], line);
  json_.key("file").string_or_null(found.path).key("line").number(found.number);
}

void SummaryWriter::write_gaps(const summary::Gaps& gaps) {
  write_strings(json_.key("complete").boolean(gaps.empty()).key("incomplete"), gaps);
}

void SummaryWriter::write_calls(Index function, std::string_view word,
                                const summary::CallAnswer& calls) {
  write_subject(function);
  json_.key(word).begin_array();
  for (const summary::Related& related : calls.functions) {
    json_.begin_object();
    write_function(related.function);
    json_.key("has_summary").boolean(program_.functions[related.function].has_summary());
    json_.key("depth").number(related.depth).key("calls").begin_array();
    for (const summary::Edge& edge : related.edges) {
      json_.begin_object().key("caller").string(function_name(edge.caller));
      json_.key("callee").string(function_name(edge.callee));
      write_place(edge.caller, edge.call->line);
      json_.key("kind").string(summary::name_of(edge.kind)).end_object();
    }
    json_.end_array().end_object();
  }
  json_.end_array();
  write_gaps(calls.gaps);
}

void SummaryWriter::write_use(const summary::Use& use) {
  const summary::Access& access = *use.access;
  json_.begin_object().key("function").string(function_name(use.function));
  write_place(use.function, access.line);
  json_.key("as").string(variable_name(access.variable));
  json_.key("callee").string_or_null(function_name(access.callee));
  json_.key("pointer").string_or_null(variable_name(access.pointer));
  json_.key("indirect").boolean(use.is_indirect).key("guess").boolean(!use.is_certain);
  write_strings(json_.key("whole").boolean(use.is_by_whole).key("members"),
                std::vector(use.names.begin(), use.names.end()));
  json_.end_object();
}

void SummaryWriter::write_uses(const summary::NamedData& data,
                               std::span<const summary::Access::Kind> kinds,
                               const summary::UsesAnswer& uses) {
  if (json_.key("variable"); data.variable != summary::none) {
    json_.begin_object();
    write_variable(data.variable);
    json_.end_object();
  } else {
    json_.null();
  }
  if (json_.key("member"); !data.steps.empty()) {
    const summary::Member& member = program_.members[data.steps.back().member];
    json_.begin_object().key("name").string(std::string(variable_name(data.variable)) +
                                            data.member_text);
    json_.key("of").string(member.owner).key("type").string(member.type);
    write_strings(json_.key("bounds"), member.bounds);
    json_.end_object();
  } else {
    json_.null();
  }
  for (const summary::Access::Kind kind : kinds) {
    json_.key(plural_of(kind)).begin_array();
    for (const summary::Use& use : uses.uses) {
      if (use.access->kind == kind) {
        write_use(use);
      }
    }
    json_.end_array();
  }
  write_gaps(uses.gaps);
}

void SummaryWriter::write_unused(const summary::UnusedAnswer& unused) {
  json_.key("functions").begin_array();
  for (const summary::UnusedFunction& each : unused.functions) {
    json_.begin_object();
    write_function(each.function);
    json_.key("doubt").string_or_null(each.doubt).end_object();
  }
  json_.end_array();
  write_gaps(unused.gaps);
}

void SummaryWriter::write_data_use(const summary::DataUse& use) {
  using Use = summary::DataUse::Use;
  json_.key("read").boolean(use.read != Use::no).key("written").boolean(use.written != Use::no);
  json_.key("guess").boolean(use.read == Use::guessed || use.written == Use::guessed);
  json_.key("indirect").boolean(use.is_indirect);
  json_.key("data_written").boolean(use.data_written != Use::no);
  json_.key("pointer_read").boolean(use.pointer_read != Use::no);
  json_.key("pointer_written").boolean(use.pointer_written != Use::no);
}

void SummaryWriter::write_members(const summary::OffloadVariable& used) {
  json_.key("members").begin_array();
  for (const summary::OffloadMember& each : used.members) {
    const summary::Member& member = program_.members[each.member];
    json_.begin_object().key("name").string(program_.variables[used.variable].name + each.path);
    json_.key("of").string(member.owner).key("type").string(member.type);
    write_strings(json_.key("bounds"), member.bounds);
    write_data_use(each);
    json_.end_object();
  }
  json_.end_array().key("other_members").boolean(used.uses_other_members);
}

void SummaryWriter::write_offload_variables(std::span<const summary::OffloadVariable> variables) {
  json_.begin_array();
  for (const summary::OffloadVariable& each : variables) {
    const summary::Variable& variable = program_.variables[each.variable];
    json_.begin_object();
    write_variable(each.variable);
    json_.key("type").string(variable.type).key("common");
    variable.has(Attribute::common) ? json_.string(variable.block) : json_.null();
    write_strings(json_.key("bounds"), variable.bounds);
    write_data_use(each);
    write_members(each);
    json_.key("on_device").boolean(variable.has(Attribute::on_device)).end_object();
  }
  json_.end_array();
}

void SummaryWriter::write_obstacle(const summary::Obstacle& obstacle) {
  json_.begin_object().key("kind").string(summary::name_of(obstacle.kind));
  json_.key("function").string(function_name(obstacle.function));
  write_place(obstacle.function, obstacle.line);
  json_.key("variable").string_or_null(variable_name(obstacle.variable));
  json_.key("cause").string_or_null(obstacle.allocation ? name_of(*obstacle.allocation) : "");
  json_.key("callee").string_or_null(function_name(obstacle.callee)).end_object();
}

void SummaryWriter::write_offload(summary::Code code, const summary::Offload& plan,
                                  const summary::loops::LoopPort& port) {
  write_subject(code.function);
  if (code.loop != summary::none) {
    const summary::Function& function = program_.functions[code.function];
    const summary::Loop& loop = function.body.loops[code.loop];
    json_.key("loop").begin_object();
    write_place(code.function, loop.line);
    json_.key("last_line").number(program_.source_line(function, loop.last_line).number);
    json_.end_object();
  } else {
    json_.key("loop").null();
  }
  json_.key("functions").begin_array();
  for (const summary::Related& related : plan.functions) {
    json_.begin_object();
    write_function(related.function);
    json_.key("on_device").boolean(program_.functions[related.function].has(Attribute::on_device));
    json_.end_object();
  }
  json_.end_array();
  write_strings(json_.key("intrinsics"), summary::plain_names_of(program_, plan.intrinsics));
  write_strings(json_.key("library"), summary::plain_names_of(program_, plan.library));
  json_.key("variables");
  write_offload_variables(plan.variables);
  json_.key("locals");
  write_offload_variables(plan.locals);
  json_.key("obstacles").begin_array();
  for (const summary::Obstacle& obstacle : plan.obstacles) {
    write_obstacle(obstacle);
  }
  json_.end_array();
  write_port(json_, program_, port);
  write_gaps(plan.gaps);
}

void SummaryWriter::write_graph(const query::CallGraph& graph) {
  json_.key("functions").begin_array();
  for (const Index function : graph.functions) {
    json_.begin_object();
    write_function(function);
    json_.key("has_summary").boolean(program_.functions[function].has_summary()).end_object();
  }
  json_.end_array().key("calls").begin_array();
  for (const auto& [caller, callee, kind] : graph.calls) {
    json_.begin_object().key("caller").number(caller).key("callee").number(callee);
    json_.key("kind").string(summary::name_of(kind)).end_object();
  }
  json_.end_array();
  write_gaps(graph.gaps);
}

}  // namespace limn::protocol
