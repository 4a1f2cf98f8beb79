// The questions that lead to a wrong value, beside its origin.

#include <ranges>

#include "base/host/array_text.h"
#include "protocol/handler.h"
#include "protocol/json/step_json.h"
#include "protocol/json/value_json.h"

namespace limn::protocol {
namespace {

Tolerance tolerance_of(const Request& request) {
  return {.absolute = request.amount("tolerance"),
          .relative = request.amount("relative_tolerance")};
}

query::WritesQuestion writes_question_of(const Request& request) {
  return {.place = request.address("place"),
          .tiles = request.parsed_list<TileRect>("tiles"),
          .when = request.when(),
          .frame = request.number_if_given("frame")};
}

void answer_write_pages(query::Session& session, const Request& request, Reply& reply) {
  uint64_t count = 0;
  JsonWriter& json = reply.json().key("first_steps").begin_array();
  const auto visit = [&](const query::PlaceWrite& each) {
    if (count++ % write_page_size == 0) {
      json.number(each.write.step);
    }
    return true;
  };
  const std::vector<std::string> doubts =
      query::for_each_write(session, writes_question_of(request), visit);
  write_strings(json.end_array().key("count").number(count).key("doubts"), doubts);
}

void answer_writes(query::Session& session, const Request& request, Reply& reply) {
  const query::WritesQuestion question = writes_question_of(request);
  const uint64_t first = request.number_or("skip", 0);
  const uint64_t most = first + std::min(request.number_or("top", UINT64_MAX), UINT64_MAX - first);
  uint64_t count = 0;
  JsonWriter& json = reply.json().key("rows").begin_array();
  const std::vector<std::string> doubts =
      query::for_each_write(session, question, [&](const query::PlaceWrite& write) {
        if (Range{first, most}.contains(count++)) {
          write_place_write(json, session.run(), write);
        }
        return count <= most;
      });
  json.end_array().key("has_more").boolean(count > most);
  reply.warn(doubts);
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

void write_part(JsonWriter& json, const query::VariablePart& part) {
  json.begin_object().key("name").string(part.name).key("type").string(part.type.describe());
  json.key("expression").string_or_null(part.expression).key("text").string(part.text);
  write_glance_members(json, part);
  json.end_object();
}

// A path is the indexes of parts, with dots between them.
std::vector<uint64_t> path_of(const Request& request) {
  std::vector<uint64_t> path;
  const std::string text = request.text_or_empty("path");
  for (const auto index : std::views::split(text, '.')) {
    path.push_back(request.with("path", std::string_view(index)).number("path"));
  }
  return path;
}

void answer_parts(query::Session& session, const Request& request, Reply& reply) {
  const query::TileState state =
      session.run().state_at(request.traced_tile(session), request.when());
  const query::OpenedPart opened =
      query::open_part(session, state,
                       {.place = request.address("place"),
                        .frame = request.number("frame"),
                        .path = path_of(request),
                        .wanted = request.page(UINT32_MAX, part_page_size)});
  JsonWriter& json = reply.json();
  write_part(json.key("whole"), opened.whole);
  json.key("count").number(opened.count).key("rows").begin_array();
  for (const query::VariablePart& part : opened.parts) {
    write_part(json, part);
  }
  json.end_array();
}

}  // namespace

std::vector<Handler> value_handlers() {
  return {{"writes", {"place", "tiles", "step", "time", "frame", "skip", "top"}, answer_writes},
          {"write_pages", {"place", "tiles", "step", "frame"}, answer_write_pages},
          {"check",
           {"symbol", "file", "tiles", "order", "step", "time", "initial", "tolerance",
            "relative_tolerance", "top"},
           answer_check},
          {"value_diff", {"tiles", "tolerance", "relative_tolerance"}, answer_value_diff},
          {"parts", {"tile", "step", "frame", "place", "path", "page"}, answer_parts}};
}

}  // namespace limn::protocol
