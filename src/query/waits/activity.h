#pragma once

#include <array>

#include "query/session.h"

// What a timeline shows: when some tiles work and wait, and the words that pass between them.
namespace limn::query {

// A stretch of time, in columns of one length.
struct TimeWindow {
  static constexpr size_t column_count = 256;

  uint64_t first_time = 0;
  uint64_t column_time = 1;

  Range times() const { return {first_time, first_time + (column_count * column_time)}; }
};

using TimeColumns = std::array<uint8_t, TimeWindow::column_count>;

// A way from one tile's step to another's.
struct Passage {
  TileId from;
  uint64_t from_time = 0;
  TileId to;
  uint64_t to_time = 0;
};

// Time that is neither work nor waiting is before or after the tile's steps, or among those that
// were left out.
struct TileActivity {
  TileId tile;
  TimeColumns work{};  // These two are shares of 255. Only none at all is 0.
  TimeColumns waiting{};
  TimeColumns task{};  // The one that works most: 1 more than its index in `tasks`, or 0.
  std::vector<uint64_t> tasks;
  std::vector<Passage> messages;  // Those that it sends or receives, if they are few.
  bool has_more_messages = false;
};

struct Activity {
  std::vector<TileActivity> tiles;
  // There are too many steps to read. Each chunk's work is spread evenly over its time, and there
  // are no tasks or messages.
  bool is_rough = false;
};

// Returns the time of the first step of any tile. Throws `Error`.
uint64_t start_time_of(const Run& run);

// The tiles have steps. Throws `Error`.
Activity find_activity(Session& session, std::span<const TileId> tiles, const TimeWindow& window);

// The part of the critical path that is on some tiles within a window.
struct PathMarks {
  std::vector<TimeColumns> columns;  // For each tile: 1 where the path is on it.
  std::vector<Passage> passages;     // Where it changes tiles, if that is seldom enough to show.
};

PathMarks mark_path(const CriticalPath& path, std::span<const TileId> tiles,
                    const TimeWindow& window);

}  // namespace limn::query
