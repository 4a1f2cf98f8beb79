// Where a value came from. The parameters that are given say which value is meant.

#include <algorithm>
#include <ranges>

#include "protocol/handler.h"
#include "protocol/json/step_json.h"
#include "protocol/json/value_json.h"
#include "query/memory/addresses.h"
#include "query/memory/symbol_matrix.h"
#include "query/prints/print_steps.h"
#include "query/values/findings.h"

namespace limn::protocol {
namespace {

constexpr size_t most_hops = 1000;

query::AskedValue find_print(query::Session& session, const Request& request) {
  const auto value = request.has("value") ? std::optional(request.number("value")) : std::nullopt;
  return query::value_of_print(session, query::print_numbered(session, request.number("print")),
                               value);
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
    return query::value_at_place(session, state, request.address("address"));
  }
  return query::value_in_register(run, state.step.moment(), request.text("register"));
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
  if (request.has("depth") && found.value) {
    const query::TreeLimits limits{.depth = request.number("depth"),
                                   .terms = request.number_or("terms", query::TreeLimits().terms)};
    write_tree(reply.json().key("tree"), run, query::tree_of(session, *found.value, limits));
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
