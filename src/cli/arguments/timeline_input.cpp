#include "cli/arguments/timeline_input.h"

#include <algorithm>

#include "cli/arguments/option_values.h"
#include "cli/terminal/console.h"

namespace limn::cli {

void TimelineInput::add_to(Usage& usage) {
  usage.parameters.insert(
      usage.parameters.begin(),
      {{.names = "DIR",
        .help = "A run directory with a trace",
        .target = &path_,
        .is_required = true},
       {.names = "--tile",
        .value_name = "X,Y",
        .help = "Start on this tile, with the others of its kernel as threads; by default one that "
                "failed",
        .target = &tile_},
       {.names = "--only",
        .value_name = "X,Y",
        .help = "Only this tile is a thread, or those of a rectangle such as 0-3,1-2",
        .target = &only_},
       {.names = "--step",
        .value_name = "N",
        .help = "Start just before this step of the tile",
        .target = &step_}});
}

std::vector<std::string> TimelineInput::options() const {
  std::vector<std::string> words;
  for (const auto& [name, value] :
       {std::pair{"--tile=", tile_}, {"--only=", only_}, {"--step=", step_}}) {
    if (!value.empty()) {
      words.push_back(name + value);
    }
  }
  return words;
}

query::Timeline& TimelineInput::open() {
  const auto rects_of = [](const std::string& text) {
    return text.empty() ? std::vector<TileRect>() : parse_tile_list({&text, 1});
  };
  const std::vector<TileRect> only = rects_of(only_);
  const std::vector<TileRect> start = rects_of(tile_);
  const uint64_t step = step_.empty() ? 0 : parse_count("--step", step_);
  if (!start.empty() && start[0].area() != 1) {
    throw usage_error("--tile takes one tile; --only takes a rectangle");
  }
  check_is_no_layout(path_);
  query::Session& session = session_.emplace(path_);
  std::vector<query::TileId> tiles = session.run().choose_tiles(only);
  const std::vector<query::TileId> faulted = query::list_faulted_tiles(session);
  const auto failed = std::ranges::find_first_of(faulted, tiles);
  const query::TileId usual = failed != faulted.end() ? *failed : tiles[0];
  const query::TileId first = start.empty() ? usual : session.run().choose_tiles(start)[0];
  if (!std::ranges::binary_search(tiles, first)) {
    throw usage_error("the tile of --tile is not among those of --only");
  }
  const rundir::Grid& grid = session.directory().grid();
  const auto kernel_on = [&](query::TileId tile) {
    return grid.kernel_on(grid.index_of(tile.x, tile.y));
  };
  const bool has_time = session.run().catalog().properties().has_time;
  std::erase_if(tiles, [&](query::TileId tile) {
    return has_time ? kernel_on(tile) != kernel_on(first) : tile != first;
  });
  query::Timeline& timeline = timeline_.emplace(session, std::move(tiles), first);
  if (!step_.empty()) {
    timeline.seek(first, step);
  }
  return timeline;
}

}  // namespace limn::cli
