#include "query/outcome.h"

#include <algorithm>

#include "base/host/text.h"
#include "query/timeline/stepping.h"
#include "rundir/wait_causes.h"

namespace limn::query {
namespace {

const rundir::TileGroup* group_of(Session& session, TileId tile) {
  const rundir::Report* report = session.find_report();
  if (report == nullptr) {
    return nullptr;
  }
  const uint32_t index = session.placement().index_of(tile);
  const auto found = std::ranges::find_if(report->groups, [&](const rundir::TileGroup& group) {
    return std::ranges::binary_search(group.tiles, index);
  });
  return found != report->groups.end() ? &*found : nullptr;
}

// A wait's instruction has not run yet, and a trace of some functions may end earlier.
bool ends_on_last_step(Session& session, TileId tile, const rundir::TileGroup& group) {
  if (session.find_trace(tile) == nullptr || group.state == rundir::TileState::waiting ||
      group.is_earlier) {
    return false;
  }
  const uint64_t count = session.report().instructions[session.placement().index_of(tile)];
  return session.run().last_step_of(tile) + 1 >= count;
}

}  // namespace

std::optional<TileEnding> find_ending(Session& session, TileId tile) {
  const rundir::TileGroup* group = group_of(session, tile);
  if (group == nullptr) {
    return std::nullopt;
  }
  const uint32_t index = session.placement().index_of(tile);
  const rundir::TileCase* own = group->case_of(index);
  TileEnding ending{.group = group,
                    .reason = own != nullptr ? own->reason : group->reason,
                    .is_last_step = ends_on_last_step(session, tile, *group)};
  const std::vector<size_t>& kernels = session.placement().kernels_on(tile);
  if (!group->frames.empty() && !kernels.empty()) {
    const Address address = own != nullptr ? own->address : group->frames[0].address;
    ending.instruction = session.kernels()[kernels[0]].index().find({.address = address});
  }
  const std::vector<rundir::Wait>& waits = session.report().waits;
  const auto wait = std::ranges::lower_bound(waits, index, {}, &rundir::Wait::tile);
  if (wait != waits.end() && wait->tile == index) {
    ending.wait = &*wait;
  }
  return ending;
}

std::optional<uint64_t> count_executed(Session& session, TileId tile) {
  const rundir::Report* report = session.find_report();
  if (report != nullptr && !session.placement().kernels_on(tile).empty()) {
    return report->instructions[session.placement().index_of(tile)];
  }
  const trace::TileTrace* trace = session.find_trace(tile);
  return trace != nullptr ? std::optional(trace->end_step()) : std::nullopt;
}

TileId first_tile(Session& session) {
  const Placement& placement = session.placement();
  const rundir::Report* report = session.find_report();
  if (report != nullptr && !report->groups.empty()) {
    const bool waits =
        report->groups[0].state == rundir::TileState::waiting && !report->waits.empty();
    return placement.tile_at(waits ? rundir::find_causes(report->waits)[0].waits[0].tile
                                   : report->groups[0].tiles[0]);
  }
  if (report != nullptr && report->race) {
    return placement.tile_at(report->race->tile);
  }
  if (const Run* run = session.find_run()) {
    for (const auto& [tile, entry] : run->store().tiles()) {
      if (entry.step_count != 0 && tile.x < placement.width && tile.y < placement.height) {
        return tile;
      }
    }
  }
  const auto found = std::ranges::find_if(
      placement.tiles, [&](uint32_t kind) { return !placement.kinds[kind].empty(); });
  return placement.tile_at(found != placement.tiles.end() ? found - placement.tiles.begin() : 0);
}

uint64_t final_step(Session& session, TileId tile) {
  return group_of(session, tile) != nullptr ? session.run().last_step_of(tile)
                                            : last_step_with_line(session.run(), tile);
}

uint64_t print_at_failure(Session& session) {
  const rundir::Report* report = session.find_report();
  const print::Decoded* prints = session.find_prints();
  if (report == nullptr || report->groups.empty() || prints == nullptr) {
    return 0;
  }
  const uint32_t core = session.placement().index_of(first_tile(session));
  const auto after = std::ranges::upper_bound(prints->records, core, {}, &PrintRecord::core);
  return std::max<uint64_t>(after - prints->records.begin(), 1) - 1;
}

const rundir::ReportFrame* find_own_frame(const rundir::TileGroup& group) {
  const auto found = std::ranges::find_if(group.frames, [](const rundir::ReportFrame& frame) {
    return frame.line != 0 && !is_device_header(frame.file);
  });
  return found != group.frames.end() ? &*found : nullptr;
}

std::string_view quote_line(Session& session, TileId tile, const SourceLocation& frame) {
  constexpr size_t longest_quote = 200;
  for (const size_t kernel : session.placement().kernels_on(tile)) {
    KernelCode& code = session.kernels()[kernel];
    if (const std::optional<size_t> file = code.index().find_file(frame.file)) {
      const SourceText& text = code.source(code.index().files()[*file].path);
      return trimmed(debuginfo::find_line(text.lines, frame.line).value_or(""))
          .substr(0, longest_quote);
    }
  }
  return "";
}

std::string describe_doubt(Session& session) {
  const Run* run = session.find_run();
  if (run != nullptr && !run->store().is_complete()) {
    return run->ending().describe_trace();
  }
  const rundir::Directory* directory = session.find_directory();
  return directory != nullptr ? directory->describe_unfinished_run() : "";
}

}  // namespace limn::query
