#include "query/values/rewinder.h"

namespace limn::query {

Rewinder::Open& Rewinder::open(TileId tile) {
  if (latest_.second != nullptr && latest_.first == tile) {
    return *latest_.second;
  }
  const auto [entry, is_new] = tiles_.try_emplace(tile);
  if (const trace::TileTrace* trace = is_new ? run_.trace_of(tile) : nullptr) {
    entry->second = {.chunks = trace->chunks, .has_gaps = run_.has_gaps(tile)};
  }
  latest_ = {tile, &entry->second};
  return entry->second;
}

// A step takes about 200 bytes once it is decoded.
void Rewinder::load(Open& own, const trace::Chunk& chunk) {
  constexpr uint64_t most_kept_steps = 1 << 21;
  kept_steps_ += chunk.summary.count - (own.chunk != nullptr ? own.chunk->summary.count : 0);
  if (kept_steps_ > most_kept_steps) {
    for (auto& [tile, other] : tiles_) {
      other.chunk = nullptr;
      other.decoded = nullptr;
    }
    kept_steps_ = chunk.summary.count;
  }
  own.decoded = run_.decode(chunk);
  own.chunk = &chunk;
}

std::optional<FoundStep> Rewinder::step_at(TileId tile, uint64_t number) {
  const auto any = [](const auto& /*anything*/) { return true; };
  const std::optional<FoundStep> found = search(tile, number + 1, any, any);
  return found && (*found)->number == number ? found : std::nullopt;
}

// Only an import's times may go backwards.
uint64_t Rewinder::step_at_time(TileId tile, uint64_t time) {
  Open& own = open(tile);
  if (run_.directory().manifest().is_imported || own.chunks.empty()) {
    return run_.step_at_time(tile, time);
  }
  const auto end_of = [](const trace::Chunk& chunk) { return chunk.summary.last_time; };
  const auto chunk = std::ranges::lower_bound(own.chunks, time, {}, end_of);
  if (chunk == own.chunks.end()) {
    return own.chunks.back().summary.end_step;
  }
  if (&*chunk != own.chunk) {
    load(own, *chunk);
  }
  const std::span<const Step> steps = own.decoded->steps();
  const auto found = std::ranges::lower_bound(steps, time, {}, &Step::time);
  return found != steps.end() ? found->number : chunk->summary.end_step;
}

}  // namespace limn::query
