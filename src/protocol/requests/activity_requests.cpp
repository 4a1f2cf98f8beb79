// Where a run's time goes: to which calls, to which waits, and along which path.

#include <bit>
#include <ranges>

#include "protocol/handler.h"
#include "protocol/json/base64.h"
#include "protocol/json/step_json.h"
#include "protocol/json/trace_json.h"
#include "query/steps/call_tree.h"
#include "query/waits/activity.h"

namespace limn::protocol {
namespace {

void answer_call_tree(query::Session& session, const Request& request, Reply& reply) {
  query::Run& run = session.run();
  JsonWriter& json = reply.json().key("nodes").begin_array();
  for (const query::CallNode& node :
       query::count_calls(run, run.choose_tiles(request.parsed_list<TileRect>("tiles")))) {
    json.begin_object().key("function").string_or_null(node.function);
    json.key("inlined").boolean(node.is_inlined).key("depth").number(node.depth);
    json.key("count").number(node.count).key("own_count").number(node.own_count);
    write_tile_id(json.key("tile"), node.tile);
    json.key("step").number(node.first.step).key("frame").number(node.first.frame).end_object();
    reply.link(Request("state").with("tile", node.tile).with("step", node.first.step),
               Link::Kind::lead);
  }
  json.end_array();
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

void answer_critical_path(query::Session& session, const Request& request, Reply& reply) {
  const query::CriticalPath& path = session.critical_path();
  if (request.flag("brief")) {
    write_critical_path(reply.json(),
                        {.length = path.length, .work = path.work, .doubt = path.doubt});
  } else {
    write_critical_path(reply.json(), path);
  }
  write_ending(reply.json(), session.run());
  reply.warn(session.run().doubts());
}

// A sheet is one window of time for one page of the traced tiles.
struct ActivitySheet {
  std::vector<query::TileId> tiles;
  query::TimeWindow window;
};

ActivitySheet sheet_of(const query::Run& run, const Request& request) {
  const std::vector<query::TileId> all = run.choose_tiles();
  const Range page = request.page(all.size(), activity_page_size);
  const uint64_t column_time = uint64_t{1} << request.index("level", top_activity_level(run) + 1);
  const uint64_t length = column_time * query::TimeWindow::column_count;
  const uint64_t index = request.index("window", ((run.end_time() - 1) / length) + 1);
  const auto tiles = std::span(all).subspan(page.begin, page.size());
  return {.tiles = {tiles.begin(), tiles.end()},
          .window = {.first_time = index * length, .column_time = column_time}};
}

void write_passages(JsonWriter& json, std::span<const query::Passage> passages) {
  json.begin_array();
  for (const query::Passage& passage : passages) {
    write_tile_id(json.begin_object().key("from"), passage.from);
    write_tile_id(json.key("from_time").number(passage.from_time).key("to"), passage.to);
    json.key("to_time").number(passage.to_time).end_object();
  }
  json.end_array();
}

void answer_activity(query::Session& session, const Request& request, Reply& reply) {
  const ActivitySheet sheet = sheet_of(session.run(), request);
  const query::Activity activity = query::find_activity(session, sheet.tiles, sheet.window);
  JsonWriter& json = reply.json().key("is_rough").boolean(activity.is_rough);
  json.key("rows").begin_array();
  for (const query::TileActivity& row : activity.tiles) {
    json.begin_object().key("work").string(as_base64(row.work));
    json.key("waiting").string(as_base64(row.waiting)).key("task").string(as_base64(row.task));
    json.key("tasks").begin_array();
    for (const uint64_t task : row.tasks) {
      json.string(session.kernels().name_task(row.tile, task));
    }
    write_passages(json.end_array().key("messages"), row.messages);
    json.key("has_more_messages").boolean(row.has_more_messages).end_object();
  }
  json.end_array();
}

void answer_path_marks(query::Session& session, const Request& request, Reply& reply) {
  const ActivitySheet sheet = sheet_of(session.run(), request);
  const query::PathMarks marks =
      query::mark_path(session.critical_path(), sheet.tiles, sheet.window);
  JsonWriter& json = reply.json().key("rows").begin_array();
  for (const query::TimeColumns& columns : marks.columns) {
    json.string(as_base64(columns));
  }
  write_passages(json.end_array().key("passages"), marks.passages);
}

}  // namespace

// A log's times can be any numbers, so the level stays where a window's end cannot overflow.
uint64_t top_activity_level(const query::Run& run) {
  constexpr uint64_t highest_level = 54;
  return std::min<uint64_t>(std::bit_width((run.end_time() - 1) / query::TimeWindow::column_count),
                            highest_level);
}

std::vector<Handler> activity_handlers() {
  return {{"call_tree", {"tiles"}, answer_call_tree},
          {"wait_profile", {"tiles", "top"}, answer_wait_profile},
          {"critical_path", {"brief"}, answer_critical_path},
          {"activity", {"page", "level", "window"}, answer_activity},
          {"path_marks", {"page", "level", "window"}, answer_path_marks}};
}

}  // namespace limn::protocol
