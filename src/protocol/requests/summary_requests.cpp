// Questions about the summary of the whole program, or with `kernel` of one kernel.

#include <ranges>

#include "protocol/handler.h"
#include "protocol/json/port_json.h"
#include "protocol/json/summary_json.h"
#include "query/summary/function_places.h"
#include "query/summary/relations.h"
#include "symbolize/frame_json.h"

namespace limn::protocol {
namespace {

constexpr size_t most_relations = 500;
constexpr size_t most_linked_variables = 16;

query::Summary& summary_of(query::Session& session, const Request& request) {
  return request.has("kernel") ? session.kernels()[request.kernel(session)].summary()
                               : session.summary();
}

std::vector<summary::Index> functions_of(query::Summary& known, const Request& request) {
  return request.has("id") ? std::vector{known.function_with_id(request.text("id"))}
                           : summary::find_functions(known.program(), request.text("name"));
}

std::vector<summary::NamedData> data_of(query::Summary& known, const Request& request) {
  return request.has("id") ? std::vector{summary::NamedData{
                                 .variable = known.variable_with_id(request.text("id"))}}
                           : summary::find_data(known.program(), request.text("name"));
}

// A name may mean several things, and each gets an answer.
template <typename Subjects, typename Write>
void write_answers(query::Summary& known, const Subjects& subjects, Reply& reply, Write write) {
  JsonWriter& json = reply.json().key("answers").begin_array();
  for (const auto& subject : subjects) {
    SummaryWriter writer(json.begin_object(), known, /*has_ids=*/true);
    write(writer, subject);
    json.end_object();
  }
  json.end_array();
}

void answer_calls(query::Session& session, const Request& request, Reply& reply) {
  query::Summary& known = summary_of(session, request);
  const bool is_transitive = request.flag("transitive");
  const auto write = [&](SummaryWriter& writer, summary::Index function) {
    writer.write_calls(function, request.name(),
                       request.name() == "callers"
                           ? callers_of(known.program(), function, is_transitive)
                           : callees_of(known.program(), {.function = function}, is_transitive));
  };
  write_answers(known, functions_of(known, request), reply, write);
}

void answer_uses(query::Session& session, const Request& request, Reply& reply) {
  using enum summary::Access::Kind;
  query::Summary& known = summary_of(session, request);
  write_answers(known, data_of(known, request), reply,
                [&](SummaryWriter& writer, const summary::NamedData& data) {
                  writer.write_uses(data, std::array{write, read, mention},
                                    uses_of(known.program(), data));
                });
}

void answer_offload(query::Session& session, const Request& request, Reply& reply) {
  query::Summary& known = summary_of(session, request);
  const std::vector<summary::Code> codes =
      summary::find_code(known.program(), request.text("name"));
  summary::loops::Verdicts verdicts(known.program());
  const std::string standard = request.has("directive") ? request.text("directive") : "";
  write_answers(known, codes, reply, [&](SummaryWriter& writer, summary::Code code) {
    writer.write_offload(code, plan_offload(known.program(), code),
                         plan_port(verdicts, code, standard));
  });
}

void answer_loops(query::Session& session, const Request& request, Reply& reply) {
  query::Summary& known = summary_of(session, request);
  summary::loops::Verdicts verdicts(known.program());
  JsonWriter& json = reply.json().key("loops").begin_array();
  for (const summary::loops::Verdict& each :
       request.has("id") ? verdicts.of_function(known.function_with_id(request.text("id")))
                         : verdicts.survey(request.text_or_empty("source"))) {
    write_surveyed_loop(json.begin_object(), known.program(), each);
    json.end_object();
  }
  json.end_array();
}

void answer_port_check(query::Session& session, const Request& request, Reply& reply) {
  const summary::Program& program = summary_of(session, request).program();
  write_port_check(reply.json(), program, summary::loops::check_port(program));
}

void answer_unused(query::Session& session, const Request& request, Reply& reply) {
  query::Summary& known = summary_of(session, request);
  SummaryWriter(reply.json(), known, /*has_ids=*/true)
      .write_unused(unused_functions(known.program(), request.flag("transitive")));
}

void answer_graph(query::Session& session, const Request& request, Reply& reply) {
  query::Summary& known = summary_of(session, request);
  const std::vector<summary::Index> starts = request.has("id") || request.has("name")
                                                 ? functions_of(known, request)
                                                 : std::vector<summary::Index>();
  SummaryWriter(reply.json(), known, /*has_ids=*/true)
      .write_graph(query::make_call_graph(known.program(), starts, request.flag("libraries")));
}

// The pages of this answer are of instructions. Each id is listed once, and the chains have their
// positions.
void answer_function_ids(query::Session& session, const Request& request, Reply& reply) {
  query::KernelCode& code = session.kernels()[request.kernel(session)];
  query::Summary& known = code.summary();
  const Range page = request.page(code.index().instruction_count(), code_page_size);
  std::vector<summary::Index> listed;
  const auto position_of = [&](summary::Index function) {
    const size_t position = std::ranges::find(listed, function) - listed.begin();
    if (position == listed.size()) {
      listed.push_back(function);
    }
    return position;
  };
  JsonWriter& json = reply.json().key("chains").begin_array();
  for (uint64_t instruction = page.begin; instruction < page.end; ++instruction) {
    json.begin_array();
    for (const std::vector<summary::Index>& candidates : query::functions_at(code, instruction)) {
      write_numbers(json, std::views::transform(candidates, position_of));
    }
    json.end_array();
  }
  json.end_array().key("ids").begin_array();
  for (const summary::Index function : listed) {
    json.string(known.function_id(function));
    reply.link(Request("relations")
                   .with("kernel", request.kernel(session))
                   .with("id", known.function_id(function)));
  }
  json.end_array();
}

enum class Related : uint8_t { functions, variables };

void write_relations(JsonWriter& json, query::KernelCode& code, Related related,
                     std::span<const query::Relation> relations) {
  const summary::Program& program = code.summary().program();
  SummaryWriter writer(json, code.summary(), /*has_ids=*/true);
  json.begin_object().key("count").number(relations.size()).key("rows").begin_array();
  for (const query::Relation& relation : relations | std::views::take(most_relations)) {
    json.begin_object();
    if (related == Related::variables) {
      writer.write_variable(relation.other);
      json.key("full_name").string(program.full_name_of(program.variables[relation.other]));
    } else {
      writer.write_function(relation.other);
      json.key("full_name").string(program.full_name_of(program.functions[relation.other]));
      if (const std::optional<SourceLocation> home = query::find_home(code, relation.other)) {
        symbolize::write_frame_members(json.key("home").begin_object(), *home);
        json.end_object();
      }
    }
    json.key("source_file").string_or_null(query::find_source_file(code, relation.user));
    write_numbers(json.key("note").string(relation.note).key("lines"), relation.lines);
    json.end_object();
  }
  json.end_array().end_object();
}

void answer_relations(query::Session& session, const Request& request, Reply& reply) {
  query::KernelCode& code = session.kernels()[request.kernel(session)];
  const summary::Program& program = code.summary().program();
  const summary::Index function = code.summary().function_with_id(request.text("id"));
  const query::Relations relations = query::relations_of(program, function);
  JsonWriter& json = reply.json();
  SummaryWriter writer(json, code.summary(), /*has_ids=*/true);
  writer.write_function(function);
  json.key("full_name").string(program.full_name_of(program.functions[function]));
  write_relations(json.key("callers"), code, Related::functions, relations.callers);
  write_relations(json.key("callees"), code, Related::functions, relations.callees);
  write_relations(json.key("reads"), code, Related::variables, relations.reads);
  write_relations(json.key("writes"), code, Related::variables, relations.writes);
  writer.write_gaps(relations.gaps);
  const size_t loop_count = program.functions[function].body.loops.size();
  json.key("has_loops").boolean(loop_count != 0);
  if (loop_count != 0) {
    reply.link(Request("loops", request.parameters()));
  }
  for (const auto* list : {&relations.reads, &relations.writes}) {
    for (const query::Relation& each : *list | std::views::take(most_linked_variables)) {
      reply.link(Request("users", request.parameters())
                     .with("id", code.summary().variable_id(each.other)));
    }
  }
}

// Memory knows a variable only by its name, which may mean several in the summary.
void answer_users(query::Session& session, const Request& request, Reply& reply) {
  query::KernelCode& code = session.kernels()[request.kernel(session)];
  query::Summary& known = code.summary();
  const auto write = [&](SummaryWriter& writer, const summary::NamedData& data) {
    const summary::Index variable = data.variable;
    if (variable == summary::none) {
      throw Error(error_code::wrong_usage, "that is a type's member, and not a variable");
    }
    const query::VariableUsers users = query::users_of(known.program(), variable);
    JsonWriter& json = reply.json();
    writer.write_variable(variable);
    json.key("full_name").string(known.program().full_name_of(known.program().variables[variable]));
    write_relations(json.key("readers"), code, Related::functions, users.readers);
    write_relations(json.key("writers"), code, Related::functions, users.writers);
    writer.write_gaps(users.gaps);
  };
  write_answers(known, data_of(known, request), reply, write);
}

}  // namespace

std::vector<Handler> summary_handlers() {
  return {{"callers", {"kernel", "id", "name", "transitive"}, answer_calls},
          {"callees", {"kernel", "id", "name", "transitive"}, answer_calls},
          {"uses", {"kernel", "id", "name"}, answer_uses},
          {"offload", {"kernel", "name", "directive"}, answer_offload},
          {"loops", {"kernel", "source", "id"}, answer_loops},
          {"port_check", {"kernel"}, answer_port_check},
          {"unused", {"kernel", "transitive"}, answer_unused},
          {"graph", {"kernel", "id", "name", "libraries"}, answer_graph},
          {"function_ids", {"kernel", "page"}, answer_function_ids},
          {"relations", {"kernel", "id"}, answer_relations},
          {"users", {"kernel", "id", "name"}, answer_users}};
}

}  // namespace limn::protocol
