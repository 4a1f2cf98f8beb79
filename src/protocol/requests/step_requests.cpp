// A tile's steps, its state at one, moves between them, profiles and differences.

#include <algorithm>

#include "protocol/handler.h"
#include "protocol/json/step_json.h"
#include "protocol/json/trace_json.h"
#include "query/compare/compare_runs.h"
#include "query/steps/step_filter.h"
#include "query/steps/step_rows.h"
#include "query/timeline/executions.h"
#include "trace/store/whole_value.h"

namespace limn::protocol {
namespace {

constexpr size_t most_frames_with_moves = 4;
constexpr size_t most_found_steps = 1000;

Range rows_of(query::Session& session, const Request& request) {
  return request.page(session.trace_of(request.tile(session)).step_count(), step_page_size);
}

Request request_steps_around(query::Session& session, query::TileId tile, uint64_t step) {
  const uint64_t page = query::row_of_step(session.run(), tile, step) / step_page_size;
  return Request("steps").with("tile", tile).with("page", page);
}

// Links the listing and the source at a site, with the tile's counts for them.
void link_site(query::Session& session, query::TileId tile, const trace::Site& site, Reply& reply) {
  const std::optional<query::CodePlace> place = session.kernels().find_code(tile, site);
  if (!place) {
    return;
  }
  for (Request& page :
       request_code(session, place->kernel, {place->instruction, place->instruction + 1})) {
    reply.link(std::move(page));
  }
  const Request counts = Request("counts").with("kernel", place->kernel).with("tile", tile);
  reply.link(counts.with("page", place->instruction / code_page_size));
  for (const SourceLocation& frame : site.place->frames) {
    const auto file = session.kernels()[place->kernel].index().find_file(frame.file);
    if (file && frame.line != 0) {
      const Request source = Request("source")
                                 .with("kernel", place->kernel)
                                 .with("file", *file)
                                 .with("page", (frame.line - 1) / text_page_size);
      reply.link(source);
      reply.link(Request("line_counts", source.parameters()).with("tile", tile));
    }
  }
}

void answer_steps(query::Session& session, const Request& request, Reply& reply) {
  const query::TileId tile = request.traced_tile(session);
  JsonWriter& json = reply.json().key("rows").begin_array();
  for (const query::KeptStep& kept :
       query::steps_in_rows(session.run(), tile, rows_of(session, request))) {
    StepWriter(json.begin_object(), session).write_step(tile, kept.step());
    json.end_object();
    reply.link(Request("state").with("tile", tile).with("step", kept.step().number));
  }
  json.end_array();
  reply.link(Request("line_starts", request.parameters()));
  reply.link(Request("tile").with("tile", tile));
}

void answer_find_steps(query::Session& session, const Request& request, Reply& reply) {
  const query::TileId tile = request.traced_tile(session);
  const query::StepFilter filter{
      .steps = {request.number_or("first", 0), request.number_or("end", UINT64_MAX)},
      .last = request.number_or("last", UINT64_MAX),
      .has_only_traps = request.flag("traps"),
      .functions = request.texts("function"),
      .lines = request.parsed_list<query::SourceLines>("line")};
  reply.warn(session.run().doubts());
  JsonWriter& json = reply.json().key("rows").begin_array();
  size_t count = 0;
  std::optional<uint64_t> next;
  query::StepFinder(session.run(), filter).for_each(tile, [&](const query::Step& step) {
    if (count++ == most_found_steps) {
      next = step.number;
      return false;
    }
    StepWriter(json.begin_object(), session.run().catalog()).write_step(tile, step);
    json.end_object();
    return true;
  });
  json.end_array().key("next");
  next ? json.number(*next) : json.null();
}

void link_state(query::Session& session, const query::KeptStep& kept,
                std::span<const query::StackFrame> frames, Reply& reply) {
  const query::Step step = kept.step();
  const auto about = [&](const char* name) {
    return Request(name).with("tile", kept.tile()).with("step", step.number);
  };
  const size_t own = query::first_own_frame(frames);
  reply.link(request_steps_around(session, kept.tile(), step.number));
  link_site(session, kept.tile(), *step.site, reply);
  for (const char* direction : {"forward", "backward"}) {
    const Request move = about("move").with("direction", direction);
    reply.link(move.with("by", "instruction"));
    for (size_t frame = 0; frame < std::min(frames.size(), own + most_frames_with_moves); ++frame) {
      reply.link(move.with("by", "line").with("frame", frame));
      reply.link(move.with("by", "over").with("frame", frame));
      reply.link(move.with("by", "out").with("frame", frame));
    }
  }
  for_each_operand(session.run().catalog(), step, [&](const trace::WholeValue& operand) {
    reply.link(about("origin").with("operand", &operand.use() - step.uses.data()));
  });
  for (size_t local = 0; local < frames[own].locals.size(); ++local) {
    reply.link(about("origin").with("frame", own).with("local", local), Link::Kind::extra);
    const debuginfo::Local& each = frames[own].locals[local];
    if (query::glance_at_local(session.run(), kept.moment(), each).opens) {
      const Request parts = about("parts").with("frame", own).with("place", each.name);
      reply.link(parts.with("page", 0), Link::Kind::extra);
    }
  }
}

void answer_state(query::Session& session, const Request& request, Reply& reply) {
  const query::TileId tile = request.traced_tile(session);
  query::Run& run = session.run();
  query::When when = request.when();
  if (when.kind == query::When::Kind::step) {
    when.number = query::next_traced_step(run, tile, when.number);
  }
  const query::TileState state = run.state_at(tile, when);
  const query::Stack stack = query::stack_with_locals(run, state);
  const size_t limit = request.flag("whole") ? SIZE_MAX : query::most_frames_with_locals;
  const auto shown = std::span(stack.frames).first(std::min(stack.frames.size(), limit));
  reply.warn(run.doubts());
  JsonWriter& json = reply.json();
  StepWriter writer(json, session);
  if (request.flag("whole")) {
    writer.keep_values();
  }
  writer.write_step(tile, state.step.step());
  writer.write_stack(state.step.moment(), shown);
  writer.write_registers(state.core);
  write_ending(json, run);
  json.key("row").number(query::row_of_step(run, tile, state.step.step().number));
  json.key("has_locals").boolean(stack.has_locals).key("depth").number(stack.frames.size());
  json.key("own_frame").number(query::first_own_frame(shown));
  if (reply.wants_links()) {
    link_state(session, state.step, shown, reply);
  }
}

void answer_line_starts(query::Session& session, const Request& request, Reply& reply) {
  JsonWriter& json = reply.json().key("rows").begin_array();
  for (const query::LineStart& start : query::list_line_starts(
           session.run(), request.traced_tile(session), rows_of(session, request))) {
    json.begin_object().key("file").string(start.line.file).key("line").number(start.line.line);
    write_stop(json, start.stop);
    json.end_object();
  }
  json.end_array();
}

void answer_profile(query::Session& session, const Request& request, Reply& reply) {
  query::Run& run = session.run();
  const query::Profile profile =
      query::profile_of(run, run.choose_tiles(request.parsed_list<TileRect>("tiles")));
  JsonWriter& json = reply.json().key("total").number(profile.total).key("rows").begin_array();
  for (const ProfileTable& table : profile_tables) {
    const std::span<const query::ProfileRow> rows = profile.*table.rows;
    for (const query::ProfileRow& row :
         rows.first(std::min<uint64_t>(rows.size(), request.number_or("top", UINT64_MAX)))) {
      write_profile_row(json, table, row);
    }
  }
  write_ending(json.end_array(), run);
  reply.warn(run.doubts());
}

void answer_traced_tiles(query::Session& session, const Request& request, Reply& reply) {
  JsonWriter& json = reply.json().key("tiles").begin_array();
  for (const query::TileId tile :
       session.run().choose_tiles(request.parsed_list<TileRect>("tiles"))) {
    write_tile_id(json, tile);
  }
  json.end_array();
}

void answer_diff(query::Session& session, const Request& request, Reply& reply) {
  const query::RunComparison comparison{
      .tiles = request.parsed_list<TileRect>("tiles"),
      .ignores_counters = request.flag("ignore_counters"),
      .start = request.has("start") ? std::optional(request.address("start")) : std::nullopt};
  query::Run& first = session.run();
  query::Run& second = reply.other().run();
  JsonWriter& json = reply.json().key("tiles").begin_array();
  for (const query::TileDiff& diff : query::compare_runs(first, second, comparison)) {
    write_tile_diff(json, {&first, &second}, diff);
  }
  json.end_array();
  reply.warn(first.doubts());
  reply.warn(second.doubts());
}

}  // namespace

std::vector<Handler> step_handlers() {
  return {{"steps", {"tile", "page"}, answer_steps},
          {"find_steps",
           {"tile", "first", "end", "last", "traps", "function", "line"},
           answer_find_steps},
          {"state", {"tile", "step", "time", "whole"}, answer_state},
          {"line_starts", {"tile", "page"}, answer_line_starts},
          {"profile", {"tiles", "top"}, answer_profile},
          {"traced_tiles", {"tiles"}, answer_traced_tiles},
          {"diff", {"tiles", "ignore_counters", "start"}, answer_diff}};
}

}  // namespace limn::protocol
