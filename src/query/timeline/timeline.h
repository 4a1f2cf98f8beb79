#pragma once

#include "query/timeline/stepping.h"
#include "query/timeline/tile_end.h"
#include "query/timeline/triggers.h"

namespace limn::query {

// A tile as a timeline's moment finds it.
struct TileView {
  uint64_t step = 0;  // The next that it runs.
  uint64_t time = 0;  // When it runs that.
  std::optional<Address> address;
  std::optional<trace::CoreState> core;  // It is empty among steps that were left out.
};

// A moment in the run of some tiles, which moves as in a debugger, in both directions. The steps of
// all tiles are in one order: by their times, and at one time by their tiles, row by row. So moving
// one tile moves all. A timeline is for one thread, and its calls throw `Error`. A call that is
// cancelled leaves it where it was.
class Timeline {
 public:
  // The session outlives it. The tiles are in order and have steps, and `first` is one of them.
  Timeline(Session& session, std::vector<TileId> tiles, TileId first);

  Session& session() const { return session_; }
  std::span<const TileId> tiles() const { return tiles_; }

  // Returns the tile that has moved last.
  TileId tile() const { return moment_.tile; }

  uint64_t step_of(TileId tile);
  TileView view_of(TileId tile);
  KnownBytes read(TileId tile, Range range);

  // These go to just before a step. One that was left out stands for the next that the trace has.
  void seek(TileId tile, uint64_t step);
  void seek_time(TileId tile, uint64_t time);

  // Runs or takes back one instruction. Returns false if the tile has none that way.
  bool step(TileId tile, Direction direction);

  // Goes from just before the step of `tile()` to just after it, if there is anything after it.
  void pass_step();

  struct Move {
    std::optional<Stop> stop;
    bool has_gap = false;  // Steps were left out on the way, or where there is no stop, that way.
  };

  // These move `tile()`, of which `frame` is being looked at. Without a stop they stay.
  Move move_by(Stride stride, size_t frame, Direction direction);
  Move move_to_line(std::string_view file, uint32_t line, Direction direction);

  // Returns what the tile's next step, or its previous one, would stop a run for.
  std::optional<Event> peek(TileId tile, Direction direction, const Triggers& triggers);

  struct Course {
    Direction direction = Direction::forward;
    std::optional<TileId> only;  // The triggers count only on this tile.
    bool passes_here = true;     // They do not count for the step that `tile()` is about to run.
  };

  // Goes to just before the nearest event. Without one it goes to the end, or to the start.
  std::optional<Event> run(const Triggers& triggers, const Course& course);

 private:
  // The steps of `tile` before `step` have run, and those of others that are before `order`.
  struct Cut {
    using Order = std::pair<uint64_t, TileId>;

    Order order;
    TileId tile;
    uint64_t step = 0;
  };

  // Each tile's nearest event stays the same until the moment gets there.
  struct Outlook {
    Triggers triggers;
    Direction direction = Direction::forward;
    Cut::Order order;
    TileId own_tile;                           // It was not searched.
    std::vector<std::optional<Event>> events;  // For each of `tiles_`.
  };

  const TileEnd& end_of(TileId tile);
  uint64_t first_step_of(TileId tile);
  uint64_t time_of(TileId tile, uint64_t step);
  bool is_in_gap(TileId tile, const Step& next);
  void go_to(const Cut& cut);
  Move arrive(const std::optional<Stop>& stop, Direction direction);
  static Stretch stretch_beyond(const Cut& cut, TileId tile, Direction direction);
  std::optional<Event> find_on_tile(const Stretch& stretch, Direction direction,
                                    const Triggers& triggers);
  std::optional<Event> find_on_others(const Cut& cut, Direction direction,
                                      const Triggers& triggers);
  void go_to_end(const Course& course);

  Session& session_;
  Run& run_;
  std::vector<TileId> tiles_;
  std::vector<TileId> faulted_;
  Memo<TileId, TileEnd> ends_;
  MemoryHistory memory_;
  Cut moment_;
  std::optional<Outlook> outlook_;

  // A debugger takes one step off an event with its breakpoint removed. Going back, that passes
  // other tiles' steps, so the next run searches those from where the event was.
  bool is_at_event_ = false;
  std::optional<Cut> unsearched_;
};

}  // namespace limn::query
