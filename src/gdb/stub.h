#pragma once

#include <functional>

#include "gdb/connection.h"
#include "query/timeline/timeline.h"

namespace limn::gdb {

// What the stub leaves to its front end.
struct Console {
  // Carries out one of the user's `monitor` commands for the chosen tile, and returns its text.
  // It may move the timeline, and may throw `Error`.
  std::function<std::string(std::string_view command, query::TileId tile)> monitor;

  // Tells the user what gdb's protocol has no room for.
  std::function<void(std::string_view message)> tell;
};

// Answers gdb until it goes. Throws `Error` if the trace is not one for gdb.
void serve(query::Timeline& timeline, Connection& connection, const Console& console);

}  // namespace limn::gdb
