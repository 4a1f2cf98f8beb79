#include "protocol/json/trace_json.h"

#include "protocol/json/step_json.h"

namespace limn::protocol {

namespace {

void write_place(JsonWriter& json, const SourceLocation& place) {
  json.key("function").string_or_null(place.function).key("file").string_or_null(place.file);
  json.key("line").number(place.line);
}

}  // namespace

std::string_view name_of(query::WaitKind kind) {
  constexpr std::array<std::string_view, 3> names = {"receive", "send", "idle"};
  return names[static_cast<size_t>(kind)];
}

void write_wait_row(JsonWriter& json, const query::WaitRow& row) {
  write_tile_id(json.begin_object().key("by").string("wait").key("tile"), row.tile);
  json.key("kind").string(name_of(row.kind)).key("peer");
  if (row.peer) {
    write_tile_id(json, *row.peer);
  } else {
    json.null();
  }
  write_place(json, row.place);
  json.key("time").number(row.time).key("count").number(row.count).end_object();
}

void write_critical_path(JsonWriter& json, const query::CriticalPath& path) {
  json.key("length").number(path.length).key("work").number(path.work);
  json.key("doubt").string_or_null(path.doubt).key("tiles").begin_array();
  for (const query::PathShare& share : path.tiles) {
    write_tile_id(json.begin_object().key("tile"), share.tile);
    json.key("time").number(share.time).end_object();
  }
  json.end_array().key("lines").begin_array();
  for (const query::PathShare& share : path.lines) {
    write_place(json.begin_object(), share.place);
    json.key("time").number(share.time).end_object();
  }
  json.end_array().key("segments").begin_array();
  for (const query::PathSegment& segment : path.segments) {
    write_tile_id(json.begin_object().key("tile"), segment.tile);
    json.key("first_step")
        .number(segment.steps.begin)
        .key("last_step")
        .number(segment.steps.end - 1);
    json.key("first_time").number(segment.first_time).key("last_time").number(segment.last_time);
    json.key("cause").string_or_null(segment.cause ? name_of(*segment.cause) : "");
    write_place(json.key("first_place").begin_object(), segment.first_place);
    write_place(json.end_object().key("last_place").begin_object(), segment.last_place);
    json.end_object().end_object();
  }
  json.end_array();
}

void write_profile_row(JsonWriter& json, const ProfileTable& table, const query::ProfileRow& row) {
  using query::Profile;
  json.begin_object().key("by").string(table.name);
  if (table.rows == &Profile::tiles) {
    write_tile_id(json.key("tile"), row.tile);
  } else {
    json.key("function").string_or_null(row.place.function);
  }
  if (table.rows == &Profile::lines || table.rows == &Profile::inlined_calls) {
    json.key("file").string_or_null(row.place.file).key("line").number(row.place.line);
  }
  if (table.rows == &Profile::lines) {
    write_tile_id(json.key("run_on"), row.tile);
  }
  if (table.rows == &Profile::inlined_calls) {
    json.key("callee").string_or_null(row.callee);
  }
  json.key("count").number(row.count).key("own_count").number(row.own_count).end_object();
}

void write_tile_diff(JsonWriter& json, std::array<const query::Run*, 2> runs,
                     const query::TileDiff& diff) {
  constexpr std::array<std::string_view, 6> kinds = {"none",  "address", "opcode",
                                                     "value", "length",  "cut"};
  write_tile_id(json.begin_object().key("tile"), diff.tile);
  json.key("difference");
  json.string_or_null(diff.was_compared() ? kinds[static_cast<size_t>(diff.kind)] : "");
  json.key("what").string_or_null(diff.what);
  json.key("equal_steps").number(diff.equal).key("compared_values").number(diff.compared_values);
  write_numbers(json.key("skipped"), std::array{diff.sides[0].skipped, diff.sides[1].skipped});
  json.key("steps").begin_array();
  for (size_t index = 0; index < runs.size(); ++index) {
    write_step_with_stack(json, *runs[index], diff.sides[index].step, diff.sides[index].stack);
  }
  json.end_array().end_object();
}

}  // namespace limn::protocol
