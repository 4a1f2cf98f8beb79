#include "query/grid_pictures.h"

#include <algorithm>

#include "query/outcome.h"
#include "rundir/wait_causes.h"

namespace limn::query {
namespace {

const Placement& grid_of(Session& session) {
  if (!session.placement().has_grid()) {
    throw Error("this is one kernel, not a layout of tiles");
  }
  return session.placement();
}

WaitArrow arrow_between(TileId own, TileId other) {
  if (own.y != other.y) {
    return other.y < own.y ? to_north : to_south;
  }
  return other.x < own.x ? to_west : to_east;
}

}  // namespace

Picture picture_kernels(Session& session) {
  const Placement& placement = grid_of(session);
  std::map<size_t, uint8_t> codes;
  for (const std::vector<size_t>& kernels : placement.kinds) {
    if (!kernels.empty()) {
      codes[kernels[0]];
    }
  }
  Picture picture{.width = placement.width};
  for (auto& [kernel, code] : codes) {
    if (picture.legend.size() < shade_count) {
      picture.legend.push_back(session.kernels()[kernel].setting().name);
    } else {
      picture.legend.back() = "others";
    }
    code = first_shade + picture.legend.size() - 1;
  }
  for (const uint32_t kind : placement.tiles) {
    const std::vector<size_t>& kernels = placement.kinds[kind];
    picture.cells.push_back(kernels.empty() ? uint8_t{absent_cell} : codes[kernels[0]]);
  }
  return picture;
}

Picture picture_states(Session& session) {
  using enum rundir::TileState;
  const Placement& placement = grid_of(session);
  const auto code_of = [](rundir::TileState state) {
    return static_cast<uint8_t>(first_shade + static_cast<uint8_t>(state));
  };
  Picture picture{.width = placement.width};
  for (const rundir::TileState state : {finished, faulted, waiting, running}) {
    picture.legend.emplace_back(name_of(state));
  }
  for (const uint32_t kind : placement.tiles) {
    picture.cells.push_back(placement.kinds[kind].empty() ? uint8_t{absent_cell}
                                                          : code_of(finished));
  }
  for (const rundir::TileGroup& group : session.report().groups) {
    for (const uint32_t tile : group.tiles) {
      picture.cells[tile] = code_of(group.state);
    }
  }
  return picture;
}

Picture picture_instruction_counts(Session& session) {
  const Placement& placement = grid_of(session);
  if (session.find_run() == nullptr) {
    session.report();  // Its error says why nothing has counts.
  }
  std::vector<Mean> cells(placement.tiles.size());
  for (uint32_t index = 0; index < cells.size(); ++index) {
    if (placement.kinds[placement.tiles[index]].empty()) {
      continue;
    }
    if (const std::optional<uint64_t> count = count_executed(session, placement.tile_at(index))) {
      cells[index].add(static_cast<double>(*count));
    } else {
      cells[index].add_unknown();
    }
  }
  return shade(placement.width, cells);
}

std::vector<uint8_t> list_wait_arrows(Session& session) {
  const Placement& placement = grid_of(session);
  std::vector<uint8_t> arrows(placement.tiles.size(), no_wait);
  for (const rundir::Wait& wait : session.report().waits) {
    arrows[wait.tile] = arrow_between(placement.tile_at(wait.tile), placement.tile_at(wait.other));
  }
  return arrows;
}

std::vector<uint32_t> list_tiles_in_cycles(Session& session) {
  std::vector<uint32_t> tiles;
  for (const rundir::WaitCause& cause : rundir::find_causes(session.report().waits)) {
    if (cause.waits.size() > 1) {
      std::ranges::transform(cause.waits, std::back_inserter(tiles), &rundir::Wait::tile);
    }
  }
  return tiles;
}

}  // namespace limn::query
