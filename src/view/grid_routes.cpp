// The colours of the tiles, and who waits for whom.

#include <algorithm>
#include <utility>

#include "view/picture.h"
#include "view/routes.h"

namespace limn::view {
namespace {

// A tile has its first kernel's colour. Those beyond the legend's end share its last.
void write_kernels(JsonWriter& json, Subject& subject) {
  const Placement& placement = subject.placement();
  std::map<size_t, uint8_t> codes;
  for (const std::vector<size_t>& kernels : placement.kinds) {
    if (!kernels.empty()) {
      codes[kernels[0]];
    }
  }
  std::vector<std::string> legend;
  for (auto& [kernel, code] : codes) {
    if (legend.size() < shade_count) {
      legend.push_back(subject.kernels()[kernel].setting().name);
    } else {
      legend.back() = "others";
    }
    code = first_shade + legend.size() - 1;
  }
  std::vector<uint8_t> cells;
  cells.reserve(placement.tiles.size());
  for (const uint32_t kind : placement.tiles) {
    const std::vector<size_t>& kernels = placement.kinds[kind];
    cells.push_back(kernels.empty() ? uint8_t{absent_cell} : codes[kernels[0]]);
  }
  write_categories(json, placement.width, cells, legend);
}

void write_states(JsonWriter& json, const Placement& placement, const rundir::Report& report) {
  using enum rundir::TileState;
  std::vector<std::string> legend;
  for (const rundir::TileState state : {finished, faulted, waiting, running}) {
    legend.emplace_back(name_of(state));
  }
  std::vector<uint8_t> cells;
  cells.reserve(placement.tiles.size());
  for (const uint32_t kind : placement.tiles) {
    cells.push_back(placement.kinds[kind].empty() ? absent_cell : first_shade);
  }
  for (const rundir::TileGroup& group : report.groups) {
    for (const uint32_t tile : group.tiles) {
      cells[tile] = first_shade + std::to_underlying(group.state);
    }
  }
  write_categories(json, placement.width, cells, legend);
}

void write_instruction_counts(JsonWriter& json, Subject& subject) {
  const Placement& placement = subject.placement();
  const rundir::Report* report =
      subject.run().find() != nullptr ? subject.report().find() : &subject.report().get();
  std::vector<Mean> cells(placement.tiles.size());
  for (uint32_t index = 0; index < cells.size(); ++index) {
    if (placement.kinds[placement.tiles[index]].empty()) {
      continue;
    }
    if (report != nullptr) {
      cells[index].add(static_cast<double>(report->instructions[index]));
    } else if (const trace::TileTrace* trace = subject.trace_of(placement.tile_at(index))) {
      cells[index].add(static_cast<double>(trace->end_step()));
    } else {
      cells[index].add_unknown();
    }
  }
  write_scale(json, placement.width, cells);
}

}  // namespace

void answer_grid(Subject& subject, const Request& request, JsonWriter& json) {
  if (subject.placement().tiles.empty()) {
    throw InputError("this is one kernel, not a layout of tiles");
  }
  switch (request.choice("by", {"kernel", "state", "count"})) {
    case 0:
      write_kernels(json, subject);
      break;
    case 1:
      write_states(json, subject.placement(), subject.report().get());
      break;
    default:
      write_instruction_counts(json, subject);
  }
}

// For each tile: 0, or 1 to 4 if it waits for its neighbour to the north, east, south or west.
void answer_waits(Subject& subject, const Request& /*request*/, JsonWriter& json) {
  const Placement& placement = subject.placement();
  std::vector<uint8_t> directions(placement.tiles.size());
  for (const rundir::Wait& wait : subject.report().get().waits) {
    const TileId own = placement.tile_at(wait.tile);
    const TileId other = placement.tile_at(wait.other);
    const std::array sides = {other.y < own.y, own.x < other.x, own.y < other.y, true};
    directions[wait.tile] = 1 + (std::ranges::find(sides, true) - sides.begin());
  }
  json.key("directions").string(as_base64(directions));
}

}  // namespace limn::view
