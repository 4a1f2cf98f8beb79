// The questions that lead to a wrong value, beside its origin, and those about waiting.

#include "protocol/handler.h"
#include "protocol/json/step_json.h"
#include "protocol/json/trace_json.h"
#include "protocol/json/value_json.h"

namespace limn::protocol {
namespace {

Tolerance tolerance_of(const Request& request) {
  return {.absolute = request.amount("tolerance"),
          .relative = request.amount("relative_tolerance")};
}

void answer_writes(query::Session& session, const Request& request, Reply& reply) {
  const query::WritesQuestion question{.place = request.address("place"),
                                       .tiles = request.parsed_list<TileRect>("tiles"),
                                       .when = request.when()};
  const uint64_t most = request.number_or("top", UINT64_MAX);
  uint64_t count = 0;
  JsonWriter& json = reply.json().key("rows").begin_array();
  reply.warn(query::for_each_write(session, question, [&](const query::PlaceWrite& write) {
    if (count++ < most) {
      write_place_write(json, session.run(), write);
    }
    return count <= most;
  }));
  json.end_array().key("has_more").boolean(count > most);
  reply.warn(session.run().doubts());
}

void answer_check(query::Session& session, const Request& request, Reply& reply) {
  reply.check_may_read_files();
  const query::ReferenceCheck check = query::check_against_reference(
      session, {.symbol = request.text("symbol"),
                .path = request.text("file"),
                .tiles = request.parsed<TileRect>("tiles"),
                .order = request.text_or_empty("order"),
                .when = request.when(),
                .tolerance = tolerance_of(request),
                .most_listed = request.number_or("top", query::ReferenceQuestion().most_listed)});
  write_reference_check(reply.json(), check);
  reply.warn(check.warnings);
}

void answer_value_diff(query::Session& session, const Request& request, Reply& reply) {
  query::Session& other = reply.other();
  JsonWriter& json = reply.json().key("tiles").begin_array();
  for (const query::TileValueDiff& diff : query::compare_values(
           session, other, request.parsed_list<TileRect>("tiles"), tolerance_of(request))) {
    write_value_diff(json, {&session.run(), &other.run()}, diff);
  }
  json.end_array();
  reply.warn(session.run().doubts());
  reply.warn(other.run().doubts());
}

void answer_wait_profile(query::Session& session, const Request& request, Reply& reply) {
  const query::Run& run = session.run();
  const query::WaitProfile profile =
      query::profile_waits(run, run.choose_tiles(request.parsed_list<TileRect>("tiles")));
  JsonWriter& json = reply.json().key("total").number(profile.total).key("rows").begin_array();
  const size_t count =
      std::min<uint64_t>(profile.rows.size(), request.number_or("top", UINT64_MAX));
  for (const query::WaitRow& row : std::span(profile.rows).first(count)) {
    write_wait_row(json, row);
  }
  write_ending(json.end_array(), run);
  reply.warn(run.doubts());
}

void answer_critical_path(query::Session& session, const Request& /*request*/, Reply& reply) {
  write_critical_path(reply.json(), query::find_critical_path(session.run()));
  write_ending(reply.json(), session.run());
  reply.warn(session.run().doubts());
}

}  // namespace

std::vector<Handler> value_handlers() {
  return {{"writes", {"place", "tiles", "step", "time", "top"}, answer_writes},
          {"check",
           {"symbol", "file", "tiles", "order", "step", "time", "initial", "tolerance",
            "relative_tolerance", "top"},
           answer_check},
          {"value_diff", {"tiles", "tolerance", "relative_tolerance"}, answer_value_diff},
          {"wait_profile", {"tiles", "top"}, answer_wait_profile},
          {"critical_path", {}, answer_critical_path}};
}

}  // namespace limn::protocol
