#include "query/timeline/tile_end.h"

#include <algorithm>

#include "query/timeline/searcher.h"

namespace limn::query {

TileEnd find_tile_end(Session& session, TileId tile) {
  Run& run = session.run();
  const Position last = *Searcher(run, tile).find_any(std::nullopt, Direction::backward);
  TileEnd end{.step = last.step, .time = run.state_at(tile, last.step).step.step().time};
  const rundir::Report* report = session.find_report();
  const uint32_t index = session.directory().grid().index_of(tile.x, tile.y);
  for (const rundir::TileGroup& group :
       report != nullptr ? std::span(report->groups) : std::span<const rundir::TileGroup>()) {
    if (!std::ranges::binary_search(group.tiles, index)) {
      continue;
    }
    end.is_fault = group.state == rundir::TileState::faulted;
    const bool is_later = !last.site->has(trace::Site::has_faulted) && !group.is_earlier;
    if (is_later && !group.frames.empty() &&
        (end.is_fault || group.state == rundir::TileState::waiting)) {
      const rundir::TileCase* own = group.case_of(index);
      end.address = own != nullptr ? own->address : group.frames[0].address;
      end.step = last.step + 1;
      end.time = std::max(end.time + 1, run.store().tiles().at(tile).last_time);
    }
  }
  return end;
}

std::vector<TileId> list_faulted_tiles(Session& session) {
  std::vector<TileId> tiles;
  const rundir::Report* report = session.find_report();
  for (size_t index = 0; report != nullptr && index < report->groups.size(); ++index) {
    const rundir::TileGroup& group = report->groups[index];
    for (const uint32_t tile : group.state == rundir::TileState::faulted
                                   ? std::span(group.tiles)
                                   : std::span<const uint32_t>()) {
      tiles.push_back({.y = static_cast<uint16_t>(tile / report->grid_width),
                       .x = static_cast<uint16_t>(tile % report->grid_width)});
    }
  }
  std::ranges::sort(tiles);
  return tiles;
}

}  // namespace limn::query
