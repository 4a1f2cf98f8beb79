// Where a value came from. The parameters that are given say which value is meant.

#include <algorithm>
#include <ranges>

#include "base/host/text.h"
#include "print/record_text.h"
#include "protocol/handler.h"
#include "protocol/json/step_json.h"
#include "protocol/json/value_json.h"
#include "query/memory/addresses.h"
#include "query/memory/symbol_matrix.h"
#include "query/prints/print_steps.h"
#include "query/steps/step_text.h"
#include "query/values/findings.h"
#include "query/values/place_names.h"

namespace limn::protocol {
namespace {

constexpr size_t most_hops = 1000;
constexpr uint64_t usual_tree_depth = 2;  // The page opens a tree at this depth.

query::AskedValue find_print(query::Session& session, const Request& request) {
  return query::value_of_print(session, query::print_numbered(session, request.number("print")),
                               request.number_if_given("value"));
}

// The moment is one of `tile`, and the element one of the tile `of`.
query::AskedValue find_element(query::Session& session, const Request& request) {
  query::SymbolMatrix::Choice choice{
      .symbol = request.text("symbol"),
      .tile = request.has("tile") ? request.tile(session) : request.traced_tile(session),
      .when = request.when()};
  const query::TileId owner = request.has("of") ? request.tile(session, "of") : choice.tile;
  choice.is_of_grid = owner != choice.tile;
  choice.when.tile = choice.tile;
  query::SymbolMatrix matrix(session, choice);
  return matrix.value_of(owner, request.has("element")
                                    ? request.number("element")
                                    : matrix.element_at(request.numbers("index")));
}

query::AskedValue find_local(query::Run& run, const query::TileState& state,
                             const Request& request) {
  const std::vector<query::StackFrame> frames = query::stack_with_locals(run, state).frames;
  const query::StackFrame& frame = frames[request.index("frame", frames.size())];
  return query::value_of_local(run, state.step, frame,
                               frame.locals[request.index("local", frame.locals.size())]);
}

query::AskedValue find_value(query::Session& session, const Request& request) {
  query::Run& run = session.run();
  if (request.has("print")) {
    return find_print(session, request);
  }
  if (request.has("symbol")) {
    return find_element(session, request);
  }
  const query::TileState state = run.state_at(request.traced_tile(session), request.when());
  if (request.has("operand")) {
    const size_t operand = request.index("operand", state.step.step().uses.size());
    return query::value_of_operand(state.step, operand);
  }
  if (request.has("local")) {
    return find_local(run, state, request);
  }
  if (request.has("address")) {
    return query::value_at_place(session, state, request.address("address"),
                                 request.number_if_given("frame"));
  }
  return query::value_in_register(run, state.step.moment(), request.text("register"));
}

// Returns the source expression for a value in memory; empty if it has none.
std::string expression_of(query::Session& session, const Request& request,
                          const query::AskedValue& asked) {
  if (asked.value.holder != query::Value::Holder::in_memory || request.has("print")) {
    return "";
  }
  if (!asked.name.empty()) {
    return asked.name;
  }
  const auto named = query::PlaceNames(session).find(asked.moment, asked.value);
  return named ? named->name : "";
}

std::string name_of_asked(query::Session& session, const Request& request,
                          const query::AskedValue& asked) {
  if (request.has("print")) {
    const PrintRecord& record = query::print_numbered(session, request.number("print"));
    const std::string_view prefix = print::has_prefix(record) ? record.prefix() : "";
    return std::string(trimmed(prefix.substr(0, prefix.find_last_not_of(" :=") + 1)));
  }
  if (request.has("operand")) {
    query::Run& run = session.run();
    const query::TileState state = run.state_at(request.traced_tile(session), request.when());
    return query::describe_operand(run.catalog(),
                                   state.step.step().uses[request.number("operand")]);
  }
  return asked.name;
}

// A link names a value only by numbers, which mean another once the run has changed. So the answer
// says which value it is about.
void write_asked(JsonWriter& json, query::Session& session, const Request& request,
                 const query::AskedValue& asked) {
  const std::optional<Element> number = asked.value.number();
  const std::string expression = expression_of(session, request, asked);
  json.begin_object().key("name");
  json.string_or_null(expression.empty() ? name_of_asked(session, request, asked) : expression);
  json.key("text").string_or_null(number ? number->to_string() : "");
  if (!expression.empty()) {
    const query::TileId tile = asked.moment.tile;
    write_tile_id(json.key("place").begin_object().key("tile"), tile);
    json.key("step").number(std::min(asked.moment.step, session.run().last_step_of(tile)));
    json.key("expression").string(expression).end_object();
  }
  json.end_object();
}

// A very long way loses its start, since its end says the most.
void answer_origin(query::Session& session, const Request& request, Reply& reply) {
  query::Run& run = session.run();
  query::NonFiniteFinding found;
  if (request.has("nan")) {
    found = query::find_non_finite(run, run.choose_tiles(request.parsed_list<TileRect>("tiles")),
                                   request.number_or("nth", 0));
  } else {
    found.value = find_value(session, request);
    found.origin = query::origin_of(run, *found.value);
  }
  const query::Origin& origin = found.origin;
  const size_t limit = request.flag("whole") ? SIZE_MAX : most_hops;
  const auto hops = std::span(origin.hops).last(std::min(origin.hops.size(), limit));
  reply.warn(session.run().doubts());
  StepWriter(reply.json(), session).write_origin(hops, origin.ending);
  write_ending(reply.json(), session.run());
  reply.json().key("skipped").number(origin.hops.size() - hops.size());
  if (found.value) {
    write_asked(reply.json().key("asked"), session, request, *found.value);
  }
  if (request.has("depth") && found.value) {
    const query::TreeLimits limits{.depth = request.number("depth"),
                                   .terms = request.number_or("terms", query::TreeLimits().terms)};
    write_tree(reply.json().key("tree"), run, query::tree_of(session, *found.value, limits));
  }
  if (!request.has("depth") && (request.has("print") || request.has("nan"))) {
    reply.link(request.with("depth", usual_tree_depth));
  }
  for (const query::Hop& hop : std::views::reverse(hops)) {
    reply.link(Request("state").with("tile", hop.step.tile()).with("step", hop.step.step().number),
               Link::Kind::lead);
  }
}

}  // namespace

std::vector<Handler> origin_handlers() {
  return {{"origin",
           {"nan",     "tiles",    "print", "value", "symbol",  "element", "index",
            "of",      "tile",     "step",  "time",  "operand", "frame",   "local",
            "address", "register", "whole", "nth",   "depth",   "terms"},
           answer_origin}};
}

}  // namespace limn::protocol
