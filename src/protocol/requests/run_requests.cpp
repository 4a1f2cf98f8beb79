// What the session is, how its run ended, and what became of its tiles.

#include <filesystem>
#include <ranges>

#include "base/host/array_text.h"
#include "protocol/handler.h"
#include "protocol/json/base64.h"
#include "protocol/json/picture_json.h"
#include "protocol/json/step_json.h"
#include "query/grid_pictures.h"
#include "query/outcome.h"
#include "query/waits/activity.h"
#include "rundir/report_text.h"
#include "rundir/wait_causes.h"

namespace limn::protocol {
namespace {

constexpr size_t most_groups = 50;
constexpr size_t most_causes = 20;
constexpr size_t most_waits_of_a_cause = 32;

void write_group(JsonWriter& json, const rundir::TileGroup& group, uint32_t grid_width) {
  json.begin_object().key("state").string(name_of(group.state));
  json.key("reason").string(group.reason).key("tile_count").number(group.tiles.size());
  json.key("tiles_text").string(describe_tiles(rects_of_tiles(group.tiles, grid_width), 3));
  write_tile(json.key("first_tile"), group.tiles[0], grid_width);
  rundir::write_frames(json.key("frames"), group.frames);
  json.end_object();
}

// Each wait has the line at which its tile stands, and the state of the tile that it is for.
void write_cause(JsonWriter& json, query::Session& session, const rundir::WaitCause& cause) {
  json.begin_object().key("length").number(cause.waits.size());
  json.key("behind").number(cause.behind.size()).key("waits").begin_array();
  const auto ending_of = [&](uint32_t tile) {
    return query::find_ending(session, session.placement().tile_at(tile));
  };
  for (const rundir::Wait& wait : cause.waits | std::views::take(most_waits_of_a_cause)) {
    rundir::write_wait_members(json.begin_object(), wait, session.report().grid_width);
    const std::optional<query::TileEnding> own = ending_of(wait.tile);
    if (const rundir::ReportFrame* frame = own ? query::find_own_frame(*own->group) : nullptr) {
      symbolize::write_frame_members(json.key("frame").begin_object(), *frame);
      json.end_object().key("line_text");
      json.string(query::quote_line(session, session.placement().tile_at(wait.tile), *frame));
    }
    const std::optional<query::TileEnding> other = ending_of(wait.other);
    json.key("other_state");
    json.string(name_of(other ? other->group->state : rundir::TileState::finished)).end_object();
  }
  json.end_array().end_object();
}

void write_report(JsonWriter& json, query::Session& session) {
  const rundir::Report& report = session.report();
  json.begin_object().key("ending").string(name_of(report.ending));
  json.key("summary").string(report.summary);
  write_strings(json.key("warnings"), report.warnings);
  json.key("group_count").number(report.groups.size()).key("groups").begin_array();
  for (const rundir::TileGroup& group : report.groups | std::views::take(most_groups)) {
    write_group(json, group, report.grid_width);
  }
  const std::vector<rundir::WaitCause> causes = rundir::find_causes(report.waits);
  json.end_array().key("cause_count").number(causes.size()).key("causes").begin_array();
  for (const rundir::WaitCause& cause : causes | std::views::take(most_causes)) {
    write_cause(json, session, cause);
  }
  rundir::write_finding_members(json.end_array(), report);
  json.end_object();
}

void write_page_sizes(JsonWriter& json) {
  json.key("page_sizes").begin_object();
  json.key("code").number(code_page_size).key("text").number(text_page_size);
  json.key("steps").number(step_page_size).key("prints").number(print_page_size);
  json.key("functions").number(function_page_size);
  json.key("parts").number(part_page_size).key("activity").number(activity_page_size);
  json.key("writes").number(write_page_size).key("hottest").number(hottest_row_count);
  json.key("table_rows").number(table_page_rows).key("table_columns").number(table_page_columns);
  json.end_object();
}

void write_grid(query::Session& session, Reply& reply) {
  JsonWriter& json = reply.json().key("grid");
  const query::Placement& placement = session.placement();
  if (!placement.has_grid()) {
    json.null();
    return;
  }
  const query::TileId start = query::first_tile(session);
  json.begin_object().key("width").number(placement.width).key("height").number(placement.height);
  write_tile_id(json.key("start"), start);
  json.end_object();
  reply.link(Request("tile").with("tile", start), Link::Kind::lead);
}

void write_trace_extent(JsonWriter& json, const query::Run* run) {
  json.key("trace");
  if (run == nullptr) {
    json.null();
    return;
  }
  json.begin_object().key("is_imported").boolean(run->directory().manifest().is_imported);
  json.key("start_time").number(query::start_time_of(*run));
  json.key("end_time").number(run->end_time()).key("top_level").number(top_activity_level(*run));
  json.end_object();
}

void answer_overview(query::Session& session, const Request& /*request*/, Reply& reply) {
  JsonWriter& json = reply.json();
  std::error_code error;
  json.key("title").string(
      std::filesystem::weakly_canonical(session.path(), error).filename().native());
  json.key("is_binary")
      .boolean(!session.placement().has_grid() && !session.kernels()[0].setting().elf.empty());
  write_page_sizes(json);
  json.key("kernels").begin_array();
  for (size_t kernel = 0; kernel < session.kernels().size(); ++kernel) {
    json.string(session.kernels()[kernel].setting().name);
  }
  json.end_array();
  const query::Run* run = session.find_run();
  reply.write_error("why_no_trace", session.why_no_run());
  json.key("has_time").boolean(run != nullptr && run->catalog().properties().has_time);
  json.key("is_cut_short").boolean(run != nullptr && !run->store().is_complete());
  json.key("warning").string_or_null(query::describe_doubt(session));
  const print::Decoded* prints = session.find_prints();
  json.key("has_prints").boolean(prints != nullptr && !prints->records.empty());
  const uint64_t first_print = query::print_at_failure(session);
  json.key("first_print").number(first_print);
  reply.link(Request("prints").with("page", first_print / print_page_size));
  write_trace_extent(json, run);
  write_grid(session, reply);
  const rundir::Report* report = session.find_report();
  if (report == nullptr) {
    json.key("report").null();
    return;
  }
  write_report(json.key("report"), session);
  for (const rundir::TileGroup& group : report->groups | std::views::take(most_groups)) {
    const query::TileId first = session.placement().tile_at(group.tiles[0]);
    reply.link(Request("tile").with("tile", first), Link::Kind::lead);
  }
}

void answer_report(query::Session& session, const Request& /*request*/, Reply& reply) {
  const rundir::Report& report = session.report();
  const bool are_sources_current = session.directory().manifest().find_changed_input().empty();
  rundir::write_report_members(reply.json(), report);
  reply.json().key("text").string(rundir::describe_report(report, are_sources_current, Palette()));
}

void write_tile_trace(query::Session& session, query::TileId tile, Reply& reply) {
  JsonWriter& json = reply.json().key("trace");
  const trace::TileTrace* trace = session.find_trace(tile);
  if (trace == nullptr) {
    json.null();
    return;
  }
  const uint64_t final_step = query::final_step(session, tile);
  json.begin_object().key("rows").number(trace->step_count());
  json.key("first").number(query::StepStream(session.run(), tile).next()->number);
  json.key("last").number(session.run().last_step_of(tile));
  const uint64_t first_line = query::first_step_with_line(session.run(), tile);
  json.key("first_line").number(first_line).key("final").number(final_step);
  json.key("last_time").number(session.run().store().tiles().at(tile).last_time).end_object();
  for (const uint64_t step : {final_step, first_line}) {
    reply.link(Request("state").with("tile", tile).with("step", step), Link::Kind::lead);
  }
}

void write_tile_ending(JsonWriter& json, const rundir::Report& report,
                       const query::TileEnding& ending) {
  json.begin_object().key("group").number(ending.group - report.groups.data());
  json.key("reason").string(ending.reason).key("is_last_step").boolean(ending.is_last_step);
  rundir::write_frames(json.key("frames"), ending.group->frames);
  if (ending.instruction) {
    json.key("instruction").number(*ending.instruction);
  }
  if (ending.wait != nullptr) {
    rundir::write_wait(json.key("wait"), *ending.wait, report.grid_width);
  }
  json.end_object();
}

void answer_tile(query::Session& session, const Request& request, Reply& reply) {
  JsonWriter& json = reply.json();
  const query::TileId tile = request.tile(session);
  const std::vector<size_t>& kernels = session.placement().kernels_on(tile);
  write_tile_id(json.key("tile"), tile);
  write_numbers(json.key("kernels"), kernels);
  write_tile_trace(session, tile, reply);
  const std::optional<query::TileEnding> ending = query::find_ending(session, tile);
  if (session.find_report() != nullptr && !kernels.empty()) {
    json.key("state").string(name_of(ending ? ending->group->state : rundir::TileState::finished));
  }
  if (const std::optional<uint64_t> count = query::count_executed(session, tile)) {
    json.key("instructions").number(*count);
  }
  if (ending) {
    write_tile_ending(json.key("ending"), session.report(), *ending);
  }
  reply.link(Request("prints").with("tile", tile).with("page", 0));
  for (const size_t kernel : kernels) {
    reply.link(Request("kernel").with("kernel", kernel));
  }
}

void answer_grid(query::Session& session, const Request& request, Reply& reply) {
  using Painter = query::Picture (*)(query::Session&);
  const auto paint = request.choice<Painter>("by", {{"kernel", query::picture_kernels},
                                                    {"state", query::picture_states},
                                                    {"count", query::picture_instruction_counts}});
  write_picture_members(reply.json(), paint(session));
}

void answer_waits(query::Session& session, const Request& /*request*/, Reply& reply) {
  reply.json().key("directions").string(as_base64(query::list_wait_arrows(session)));
  write_numbers(reply.json().key("cycles"), query::list_tiles_in_cycles(session));
}

}  // namespace

std::vector<Handler> run_handlers() {
  return {{"overview", {}, answer_overview},
          {"report", {}, answer_report},
          {"tile", {"tile"}, answer_tile},
          {"grid", {"by"}, answer_grid},
          {"waits", {}, answer_waits}};
}

}  // namespace limn::protocol
