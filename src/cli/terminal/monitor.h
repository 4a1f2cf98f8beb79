#pragma once

#include "query/timeline/timeline.h"

namespace limn::cli {

// Carries out what follows `monitor` in gdb, for the tile that is chosen there. Returns the text to
// show. Throws `Error`.
std::string run_monitor_command(query::Timeline& timeline, query::TileId tile,
                                std::string_view command);

}  // namespace limn::cli
