#pragma once

#include <memory>

#include "base/core/function_ref.h"
#include "query/memory/system_stores.h"
#include "query/on_demand.h"
#include "query/steps/ending.h"
#include "query/steps/site_index.h"
#include "query/steps/user_code.h"
#include "rundir/directory.h"
#include "symbolize/session.h"
#include "trace/store/chunk_reader.h"

namespace limn::query {

using trace::Step;
using trace::TileId;

// A moment is just before one of a tile's steps, or at its end.
struct Moment {
  TileId tile;
  uint64_t step = 0;
  uint64_t time = UINT64_MAX;  // Other tiles' accesses before this count, where memory is shared.
};

// A step that has its own copy of its operands.
class KeptStep {
 public:
  KeptStep(TileId tile, const Step& step)
      : tile_(tile), step_(step), uses_(step.uses.begin(), step.uses.end()) {}

  TileId tile() const { return tile_; }
  Moment moment() const { return {.tile = tile_, .step = step_.number, .time = step_.time}; }
  Step step() const {
    Step whole = step_;
    whole.uses = uses_;
    return whole;
  }

 private:
  TileId tile_;
  Step step_;
  std::vector<trace::Use> uses_;
};

// A tile as one of its instructions finds it.
struct TileState {
  KeptStep step;
  trace::CoreState core;
};

// Names a moment as a user does.
struct When {
  enum class Kind : uint8_t { end, initial, step, time };

  Kind kind = Kind::end;
  uint64_t number = 0;  // The step or the time. The moment is just before it.
  // With a tile, the step is that tile's, and the others are taken at its time. Without one, each
  // tile is taken at its own step of that number.
  std::optional<TileId> tile;
};

// The ELF file that a tile runs.
struct TileProgram {
  const symbolize::Module* module = nullptr;  // It is null if the directory has none.
  Address load_offset = 0;
};

// A run directory with a trace. Its calls throw `Error`. Any number of threads may ask it.
class Run {
 public:
  explicit Run(rundir::Directory directory);

  const rundir::Directory& directory() const { return directory_; }
  const trace::Store& store() const { return store_; }
  const trace::Catalog& catalog() const { return store_.catalog(); }
  const RunEnding& ending() const { return ending_; }

  // Returns the time just after the last step of any tile.
  uint64_t end_time() const { return last_time_ + 1; }

  SiteIndex& site_index() { return site_index_; }
  const UserCode& user_code() { return user_code_.get(); }

  // Returns the reasons why the trace is not that of a finished run, or not the latest one's.
  std::vector<std::string> doubts() const {
    return list_doubts(directory_, ending_.describe_trace());
  }

  // Returns the tiles in the rectangles that have steps, row by row; all of them without a
  // rectangle. It is an error if a rectangle has none.
  std::vector<TileId> choose_tiles(std::span<const TileRect> rects = {}) const;

  // Returns null for a tile that is not in the trace.
  const trace::TileTrace* trace_of(TileId tile) const;

  TileProgram program_of(TileId tile);

  // The end stands for the tile's last step.
  TileState state_at(TileId tile, const When& when);
  TileState state_at(TileId tile, uint64_t step);
  uint64_t last_step_of(TileId tile);

  // Returns the first step whose time is at least `time`, or the end if there is none.
  uint64_t step_at_time(TileId tile, uint64_t time);

  // A moment beyond a tile's end is its end, unless the tile was cut off there. A tile that is not
  // in the trace is known only at 0.
  Moment moment_at_step(TileId tile, uint64_t step) const;
  Moment moment_at_time(TileId tile, uint64_t time);

  // Returns the moment just after the last step that the trace has of the tile.
  Moment moment_at_end(TileId tile);

  // Returns whether the tile may have gone on where its trace ends: the trace was cut, or the run
  // stopped.
  bool is_cut(TileId tile) const;

  // Anything may have happened by a moment that is past the cut.
  bool is_past_cut(const Moment& moment) const;
  void check_is_not_past_cut(const Moment& moment) const;

  // The last few decoded chunks stay in memory.
  std::shared_ptr<const trace::DecodedChunk> decode(const trace::Chunk& chunk);

  // Goes back from the step before `end`, through the chunks that are wanted, until `visit`
  // returns true. Returns that step.
  std::optional<KeptStep> search_back(TileId tile, uint64_t end,
                                      FunctionRef<bool(const trace::ChunkSummary&)> wants,
                                      FunctionRef<bool(const Step&)> visit);

  // Returns whether the chunk has a step of such a site. It is much faster than decoding the chunk.
  bool has_site(const trace::ChunkSummary& chunk, FunctionRef<bool(const trace::Site&)> wants);

  std::span<const SystemStore> system_stores_in(const trace::Chunk& chunk);

  // Returns whether any of the tile's steps was left out.
  bool has_gaps(TileId tile) const;

  // Returns whether any of the tile's steps from `first` up to `end` was left out.
  bool has_gap(TileId tile, uint64_t first, uint64_t end);

  // Throws if the logs have no cycles, and says that `need` needs them.
  void check_has_time(std::string_view need) const;

 private:
  std::vector<TileId> tiles_within(const std::optional<TileRect>& rect) const;
  TileState state_at_time(TileId tile, uint64_t time);
  TileState replay_to(TileId tile, uint64_t step) const;
  uint64_t last_known_time(TileId tile) const;

  rundir::Directory directory_;
  trace::Store store_;
  RunEnding ending_{directory_, !store_.is_complete()};
  SiteIndex site_index_{store_};
  OnDemand<UserCode> user_code_{[this] { return std::make_unique<UserCode>(catalog()); }};
  uint64_t last_time_ = 0;  // The latest time of any tile.
  Memo<uint16_t, std::unique_ptr<symbolize::Session>> sessions_;
  Memo<const trace::Chunk*, std::vector<SystemStore>> system_stores_;
  Recent<const trace::Chunk*, trace::DecodedChunk> decoded_{12};
  Recent<std::pair<TileId, uint64_t>, TileState> states_{256};
};

// One tile's steps, in order.
class StepStream {
 public:
  // The stream starts at the first step whose number is at least `first`.
  StepStream(const Run& run, TileId tile, uint64_t first = 0);

  // Returns null at the end. The step and the state last until the next call.
  const Step* next();
  const trace::CoreState& state() const { return reader_->state(); }

 private:
  const trace::Store& store_;
  std::span<const trace::Chunk> chunks_;
  uint64_t first_;
  std::optional<trace::ChunkReader> reader_;
};

}  // namespace limn::query
