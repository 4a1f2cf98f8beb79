#pragma once

#include <ranges>

#include "query/inquiry.h"
#include "query/steps/run.h"

namespace limn::query {

// A step, and what keeps it in memory.
struct FoundStep {
  const Step& operator*() const { return *step; }
  const Step* operator->() const { return step; }
  Moment moment() const { return {.tile = tile, .step = step->number, .time = step->time}; }
  KeptStep keep() const { return {tile, *step}; }

  TileId tile;
  const Step* step = nullptr;
  std::shared_ptr<const void> owner;
};

// Does what `Run::search_back` does, for a question that makes millions of short searches and goes
// from tile to tile. It keeps each tile's latest chunk at hand. It is for one thread.
class Rewinder {
 public:
  // The run outlives it.
  explicit Rewinder(Run& run) : run_(run) {}

  // `wants` is not asked about the chunk that is at hand.
  template <typename Wants, typename Visit>
  std::optional<FoundStep> search(TileId tile, uint64_t end, Wants wants, Visit visit);

  // Returns the step with this number, if the trace has it.
  std::optional<FoundStep> step_at(TileId tile, uint64_t number);

  // Returns the number of the first step whose time is at least `time`, or the end if none is.
  uint64_t step_at_time(TileId tile, uint64_t time);

  // Returns whether steps of the tile were left out.
  bool has_gaps(TileId tile) { return open(tile).has_gaps; }

 private:
  struct Open {
    std::span<const trace::Chunk> chunks;
    bool has_gaps = false;
    const trace::Chunk* chunk = nullptr;
    std::shared_ptr<const trace::DecodedChunk> decoded;
  };

  Open& open(TileId tile);
  void load(Open& own, const trace::Chunk& chunk);

  Run& run_;
  std::map<TileId, Open> tiles_;
  std::pair<TileId, Open*> latest_;
  uint64_t kept_steps_ = 0;
};

template <typename Wants, typename Visit>
std::optional<FoundStep> Rewinder::search(TileId tile, uint64_t end, Wants wants, Visit visit) {
  Open& own = open(tile);
  const auto start_of = [](const trace::Chunk& chunk) { return chunk.summary.first_step; };
  const auto after = std::ranges::lower_bound(own.chunks, end, {}, start_of);
  for (const trace::Chunk& chunk : std::views::reverse(std::span(own.chunks.begin(), after))) {
    if (&chunk != own.chunk) {
      Inquiry::advance();
      if (!wants(chunk.summary) || chunk.summary.count == 0) {
        continue;
      }
      load(own, chunk);
    }
    const std::span<const Step> steps = own.decoded->steps();
    auto step = own.has_gaps ? std::ranges::lower_bound(steps, end, {}, &Step::number)
                             : steps.begin() + std::min(end - start_of(chunk), steps.size());
    while (step != steps.begin()) {
      if (visit(*--step)) {
        return FoundStep{.tile = tile, .step = &*step, .owner = own.decoded};
      }
    }
  }
  return std::nullopt;
}

}  // namespace limn::query
