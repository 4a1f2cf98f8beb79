#pragma once

#include "query/steps/run.h"

namespace limn::query {

// A trace names functions without their parameters. This returns a name for each of the site's
// frames that has them, as `Grid::at(int)`, where the tile's ELF file tells them. The names last as
// long as the run.
std::vector<std::string_view> signatures_of(Run& run, TileId tile, const trace::Site& site);

// Returns each site's frames, by its id, where a name that stands for several functions has their
// parameters. `runners` has for each site a tile that has run it. A site without one gets no
// frames.
std::vector<std::vector<SourceLocation>> tell_overloads_apart(
    Run& run, std::span<const std::optional<TileId>> runners);

}  // namespace limn::query
