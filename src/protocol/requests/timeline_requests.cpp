// Moves through a trace. A request keeps nothing, so each starts a timeline at a tile's step.

#include <algorithm>

#include "protocol/handler.h"
#include "protocol/json/step_json.h"
#include "query/memory/addresses.h"
#include "query/timeline/timeline.h"

namespace limn::protocol {
namespace {

query::Direction direction_of(const Request& request) {
  using enum query::Direction;
  return request.choice<query::Direction>("direction",
                                          {{"forward", forward}, {"backward", backward}});
}

query::Timeline start_timeline(query::Session& session, const Request& request) {
  const query::TileId tile = request.traced_tile(session);
  return {session, {tile}, tile};
}

void write_move(JsonWriter& json, const query::Timeline::Move& move) {
  write_stop(json, move.stop);
  json.key("gap").boolean(move.has_gap);
}

void answer_move(query::Session& session, const Request& request, Reply& reply) {
  using enum query::Stride;
  const auto stride = request.choice<query::Stride>(
      "by", {{"instruction", instruction}, {"line", line}, {"over", over}, {"out", out}});
  query::Timeline timeline = start_timeline(session, request);
  timeline.seek(timeline.tile(), request.number("step"));
  write_move(reply.json(),
             timeline.move_by(stride, request.number_or("frame", 0), direction_of(request)));
}

void answer_execution(query::Session& session, const Request& request, Reply& reply) {
  query::Timeline timeline = start_timeline(session, request);
  timeline.seek(timeline.tile(), request.number("step"));
  write_move(reply.json(),
             timeline.move_to_line(request.text("file"), request.index("line", UINT32_MAX),
                                   direction_of(request)));
}

void add_lines(query::Session& session, const Request& request, query::Triggers& triggers) {
  for (const query::SourceLines& named : request.parsed_list<query::SourceLines>("line")) {
    const auto lines = query::find_lines(session.run().catalog(), named);
    if (lines.empty() && !request.flag("any_lines")) {
      throw Error(session.path(), "the trace has no code for a line that was named" +
                                      (named.file.empty() ? "" : " in " + named.file));
    }
    triggers.lines.insert(triggers.lines.end(), lines.begin(), lines.end());
  }
}

void add_watches(query::Session& session, const query::TileState& here, const Request& request,
                 query::Triggers& triggers) {
  query::Run& run = session.run();
  const query::TileId tile = request.has("of") ? request.tile(session, "of") : here.step.tile();
  const std::optional<uint64_t> step = request.number_if_given("watch_step");
  const std::optional<query::TileState> then =
      step ? std::optional(run.state_at(tile, *step)) : std::nullopt;
  const query::TileState& state = then ? *then : here;
  const std::optional<size_t> frame = request.number_if_given("watch_frame");
  using enum query::Watch::Kind;
  for (const auto& [name, kind] : {std::pair{"watch", write}, {"read_watch", read}}) {
    for (const query::NamedAddress& named : request.addresses(name)) {
      const Address start = query::find_address(session, state, named, frame);
      const query::Place place = query::find_place(session, state, named, frame);
      const uint64_t size = place.type.whole_size();
      triggers.watches.push_back(
          {.range = query::range_at(start, size != 0 ? size : query::type_of_bare_address().size),
           .kind = kind,
           .tile = tile,
           .steps = then ? query::lifetime_of(run, state, place) : query::Watch().steps});
    }
  }
}

query::Triggers triggers_of(query::Session& session, const query::TileState& state,
                            const Request& request) {
  query::Triggers triggers;
  for (const query::NamedAddress& place : request.addresses("break")) {
    triggers.addresses.push_back(query::find_address(session, state, place));
  }
  std::ranges::sort(triggers.addresses);
  add_lines(session, request, triggers);
  add_watches(session, state, request, triggers);
  return triggers;
}

std::string_view name_reason(const std::optional<query::Event>& event) {
  if (!event) {
    return "end";
  }
  if (event->kind == query::Event::Kind::fault) {
    return "fault";
  }
  return event->kind == query::Event::Kind::watch ? "watch" : "breakpoint";
}

void answer_resume(query::Session& session, const Request& request, Reply& reply) {
  query::Run& run = session.run();
  const query::TileId tile = request.traced_tile(session);
  std::vector<TileRect> rects = request.parsed_list<TileRect>("tiles");
  rects.push_back(tile.rect());
  query::Timeline timeline(session, run.choose_tiles(rects), tile);
  timeline.seek(tile, request.number("step"));
  const auto last_step = [&] {
    return std::min(timeline.step_of(timeline.tile()), run.last_step_of(timeline.tile()));
  };
  const std::optional<query::Event> event =
      timeline.run(triggers_of(session, run.state_at(tile, last_step()), request),
                   {.direction = direction_of(request)});
  JsonWriter& json = reply.json();
  write_tile_id(json.key("tile"), timeline.tile());
  json.key("step").number(last_step());
  json.key("reason").string(name_reason(event));
  reply.warn(run.doubts());
}

}  // namespace

std::vector<Handler> timeline_handlers() {
  return {{"move", {"tile", "step", "frame", "by", "direction"}, answer_move},
          {"execution", {"tile", "step", "file", "line", "direction"}, answer_execution},
          {"resume",
           {"tile", "step", "direction", "tiles", "break", "line", "any_lines", "watch",
            "read_watch", "of", "watch_step", "watch_frame"},
           answer_resume}};
}

}  // namespace limn::protocol
