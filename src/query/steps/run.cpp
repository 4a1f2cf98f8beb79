#include "query/steps/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/core/system.h"
#include "base/host/error.h"
#include "query/inquiry.h"

namespace limn::query {

Run::Run(rundir::Directory directory)
    : directory_(std::move(directory)),
      store_(directory_.read_trace(), directory_.path_of(rundir::trace_name),
             [&] { system::evict_file_pages(directory_.read_trace()); }) {
  if (store_.id() != directory_.manifest().files.find(rundir::trace_name)->second.hash) {
    throw Error(directory_.path_of(rundir::trace_name), "is from another build or run");
  }
  for (const auto& [tile, entry] : store_.tiles()) {
    last_time_ = std::max(last_time_, entry.last_time);
  }
  store_.mend_calls(directory_.manifest().is_imported);
}

std::vector<TileId> Run::choose_tiles(std::span<const TileRect> rects) const {
  std::set<TileId> tiles;
  for (const TileRect& rect : rects) {
    std::ranges::copy(tiles_within(rect), std::inserter(tiles, tiles.end()));
  }
  return rects.empty() ? tiles_within(std::nullopt) : std::vector(tiles.begin(), tiles.end());
}

std::vector<TileId> Run::tiles_within(const std::optional<TileRect>& rect) const {
  const TileRect within = directory_.choose_tiles(rect);
  std::vector<TileId> tiles;
  std::vector<uint32_t> all;
  for (const auto& [tile, entry] : store_.tiles()) {
    if (entry.step_count != 0 && directory_.grid().settings().holds(tile.rect())) {
      all.push_back(directory_.grid().index_of(tile.x, tile.y));
      if (within.contains(tile.x, tile.y)) {
        tiles.push_back(tile);
      }
    }
  }
  if (all.empty()) {
    throw Error(directory_.path(), "the trace has no steps");
  }
  if (tiles.empty()) {
    throw Error(
        directory_.path(),
        fmt::format("the trace has no steps of {}, only of {}", describe_tiles({&within, 1}),
                    describe_tiles(rects_of_tiles(all, directory_.grid().width()))));
  }
  return tiles;
}

const trace::TileTrace* Run::trace_of(TileId tile) const {
  return store_.trace_of(tile);
}

TileProgram Run::program_of(TileId tile) {
  const rundir::Grid& grid = directory_.grid();
  const uint16_t id = grid.settings().holds(tile.rect())
                          ? grid.kernel_on(grid.index_of(tile.x, tile.y))
                          : rundir::Grid::no_kernel;
  if (id == rundir::Grid::no_kernel) {
    return {};
  }
  const auto& session = sessions_.get(id, [&] { return directory_.open_kernel(id); });
  return {.module = &session->module(),
          .load_offset = directory_.manifest().kernels[id].load_offset};
}

TileState Run::state_at(TileId tile, const When& when) {
  if (when.kind == When::Kind::time) {
    return state_at_time(tile, when.number);
  }
  return state_at(tile, when.kind == When::Kind::end ? last_step_of(tile) : when.number);
}

TileState Run::state_at(TileId tile, uint64_t step) {
  const auto state =
      states_.get({tile, step}, [&] { return std::make_shared<TileState>(replay_to(tile, step)); });
  return {.step = state->step, .core = state->core.copy()};
}

TileState Run::replay_to(TileId tile, uint64_t step) const {
  StepStream stream(*this, tile, step);
  const Step* found = stream.next();
  if (found != nullptr && found->number == step) {
    return {.step = {tile, *found}, .core = stream.state().copy()};
  }
  const std::string start = "tile " + tile.rect().describe();
  if (step >= trace_of(tile)->end_step()) {
    throw Error(directory_.path(), fmt::format("{} has only the steps 0 to {}", start,
                                               trace_of(tile)->end_step() - 1));
  }
  throw Error(
      directory_.path(),
      fmt::format(
          "{}: step {} was left out of the trace{}", start, step,
          found != nullptr ? fmt::format("; the next that it has is {}", found->number) : ""));
}

uint64_t Run::last_step_of(TileId tile) {
  const auto any = [](const auto& /*anything*/) { return true; };
  return search_back(tile, UINT64_MAX, any, any).value().step().number;
}

uint64_t Run::step_at_time(TileId tile, uint64_t time) {
  const trace::TileTrace* trace = trace_of(tile);
  if (trace == nullptr) {
    return 0;
  }
  for (const trace::Chunk& chunk : trace->chunks) {
    if (chunk.summary.last_time < time) {
      continue;
    }
    const auto decoded = decode(chunk);
    const auto found =
        std::ranges::find_if(decoded->steps(), [&](const Step& step) { return step.time >= time; });
    return found != decoded->steps().end() ? found->number : chunk.summary.end_step;
  }
  return trace->end_step();
}

Moment Run::moment_at_step(TileId tile, uint64_t step) const {
  StepStream stream(*this, tile, step);
  const Step* next = catalog().properties().has_shared_memory ? stream.next() : nullptr;
  return {.tile = tile, .step = step, .time = next != nullptr ? next->time : UINT64_MAX};
}

Moment Run::moment_at_time(TileId tile, uint64_t time) {
  check_has_time("a question about a time");
  if (trace_of(tile) == nullptr) {
    return {.tile = tile, .step = time, .time = time};
  }
  const bool is_past = is_cut(tile) && time != 0 && time - 1 > last_known_time(tile);
  return {.tile = tile, .step = is_past ? UINT64_MAX : step_at_time(tile, time), .time = time};
}

Moment Run::moment_at_end(TileId tile) {
  const trace::TileTrace* trace = trace_of(tile);
  if (trace == nullptr || trace->step_count() == 0) {
    return {.tile = tile, .step = trace != nullptr ? trace->end_step() : UINT64_MAX};
  }
  const Step last = state_at(tile, last_step_of(tile)).step.step();
  const bool has_later_steps = last.number + 1 != trace->end_step();
  return {
      .tile = tile, .step = last.number + 1, .time = has_later_steps ? last.time + 1 : UINT64_MAX};
}

TileState Run::state_at_time(TileId tile, uint64_t time) {
  const Moment moment = moment_at_time(tile, time);
  check_is_not_past_cut(moment);
  const uint64_t last = last_step_of(tile);
  if (moment.step > last && last + 1 != trace_of(tile)->end_step()) {
    throw Error(
        directory_.path(),
        fmt::format(
            "tile {}: its steps after {} were left out of the trace, and that time is later",
            tile.rect().describe(), last));
  }
  return state_at(tile, std::min(last, moment.step));
}

bool Run::is_cut(TileId tile) const {
  return ending_.is_cut(directory_.grid().index_of(tile.x, tile.y));
}

uint64_t Run::last_known_time(TileId tile) const {
  return ending_.was_waiting(directory_.grid().index_of(tile.x, tile.y))
             ? last_time_
             : store_.tiles().at(tile).last_time;
}

bool Run::is_past_cut(const Moment& moment) const {
  const trace::TileTrace* trace = trace_of(moment.tile);
  return trace != nullptr && moment.step > trace->end_step() && is_cut(moment.tile);
}

void Run::check_is_not_past_cut(const Moment& moment) const {
  if (!is_past_cut(moment)) {
    return;
  }
  const std::string time = fmt::to_string(last_known_time(moment.tile));
  throw Error(directory_.path(),
              fmt::format("that moment is past the cut: tile {} is known up to step {}{}",
                          moment.tile.rect().describe(), trace_of(moment.tile)->end_step() - 1,
                          catalog().properties().has_time ? " and time " + time : ""));
}

std::shared_ptr<const trace::DecodedChunk> Run::decode(const trace::Chunk& chunk) {
  return decoded_.get(&chunk, [&] {
    Inquiry::advance(chunk.summary.count);
    return std::make_shared<trace::DecodedChunk>(store_, chunk);
  });
}

std::optional<KeptStep> Run::search_back(TileId tile, uint64_t end,
                                         FunctionRef<bool(const trace::ChunkSummary&)> wants,
                                         FunctionRef<bool(const Step&)> visit) {
  const trace::TileTrace* trace = trace_of(tile);
  if (trace == nullptr || end == 0) {
    return std::nullopt;
  }
  const auto chunks =
      std::span(trace->chunks).first(std::min(trace->chunk_of(end - 1) + 1, trace->chunks.size()));
  for (const trace::Chunk& chunk : std::views::reverse(chunks)) {
    Inquiry::advance();
    if (!wants(chunk.summary) || chunk.summary.count == 0) {
      continue;
    }
    const auto decoded = decode(chunk);
    const std::span<const Step> steps = decoded->steps();
    for (auto step = std::ranges::lower_bound(steps, end, {}, &Step::number);
         step != steps.begin();) {
      if (visit(*--step)) {
        return KeptStep(tile, *step);
      }
    }
  }
  return std::nullopt;
}

bool Run::has_site(const trace::ChunkSummary& chunk, FunctionRef<bool(const trace::Site&)> wants) {
  const trace::TileTrace& trace = *trace_of(chunk.tile);
  const size_t index = trace.chunk_of(chunk.first_step);
  return index < trace.chunks.size() &&
         std::ranges::any_of(
             site_index_.of(trace.chunks[index]),
             [&](const SiteCount& each) { return wants(*each.site); });
}

// A tile of a layout has no system to call.
std::span<const SystemStore> Run::system_stores_in(const trace::Chunk& chunk) {
  if (!directory_.manifest().is_imported) {
    return {};
  }
  const auto is_call = [](const trace::Site& site) {
    return site.has(trace::Site::is_system_call) || may_follow_unlogged_push(site);
  };
  return system_stores_.get(&chunk, [&] {
    // A handler may start with the next chunk.
    const bool is_last = &chunk == &trace_of(chunk.summary.tile)->chunks.back();
    const bool has_any = has_site(chunk.summary, is_call) ||
                         (!is_last && has_site(std::next(&chunk)->summary, [](const auto& site) {
                           return may_follow_unlogged_push(site);
                         }));
    return has_any ? find_system_stores(*this, chunk) : std::vector<SystemStore>();
  });
}

bool Run::has_gaps(TileId tile) const {
  const trace::TileTrace* trace = trace_of(tile);
  return trace != nullptr && store_.tiles().at(tile).step_count != trace->end_step();
}

bool Run::has_gap(TileId tile, uint64_t first, uint64_t end) {
  if (!has_gaps(tile)) {
    return false;
  }
  const trace::TileTrace* trace = trace_of(tile);
  for (const trace::Chunk& chunk : std::span(trace->chunks).subspan(trace->chunk_of(first))) {
    if (chunk.summary.first_step >= end) {
      break;
    }
    const uint64_t from = std::max(first, chunk.summary.first_step);
    const uint64_t to = std::min(end, chunk.summary.end_step);
    if (from >= to || chunk.summary.count == chunk.summary.end_step - chunk.summary.first_step) {
      continue;
    }
    const auto decoded = decode(chunk);
    const auto place_of = [&](uint64_t number) {
      return std::ranges::lower_bound(decoded->steps(), number, {}, &Step::number);
    };
    if (std::cmp_less(place_of(to) - place_of(from), to - from)) {
      return true;
    }
  }
  return false;
}

void Run::check_has_time(std::string_view need) const {
  if (catalog().properties().has_time) {
    return;
  }
  throw Error(
      error_code::unordered_tiles, directory_.path(),
      fmt::format(
          "its logs have no cycles, so the steps of different tiles have no order, which {} needs",
          need));
}

StepStream::StepStream(const Run& run, TileId tile, uint64_t first)
    : store_(run.store()), first_(first) {
  if (const trace::TileTrace* trace = run.trace_of(tile)) {
    chunks_ = std::span(trace->chunks).subspan(trace->chunk_of(first));
  }
}

const Step* StepStream::next() {
  while (true) {
    const Step* step = reader_ ? reader_->next() : nullptr;
    if (step != nullptr && step->number >= first_) {
      return step;
    }
    if (step == nullptr && chunks_.empty()) {
      return nullptr;
    }
    if (step == nullptr) {
      Inquiry::advance(chunks_.front().summary.count);
      reader_.emplace(store_, chunks_.front());
      chunks_ = chunks_.subspan(1);
    }
  }
}

}  // namespace limn::query
