#include "trace/store/chunk_encoder.h"

#include <algorithm>
#include <cmath>

#include "base/host/element.h"
#include "trace/store/blocks.h"
#include "trace/store/numbers.h"

namespace limn::trace {
namespace {

using Kind = Operand::Kind;

constexpr size_t least_steps_for_each_counted_site = 16;

// A checkpoint with all of a deep stack would make a trace grow with the square of its depth. So it
// has this many of the calls that an earlier step had. A reader that has returned from all but the
// least count of those is given more.
constexpr size_t repeated_calls = 4096;
constexpr size_t least_repeated_calls = 1024;

constexpr Range everywhere = {.begin = 0, .end = UINT64_MAX};

void widen(Range& range, Range more) {
  range.begin = range.empty() ? more.begin : std::min(range.begin, more.begin);
  range.end = std::max(range.end, more.end);
}

// This quick test spares most single floats the real one.
bool may_be_non_finite(const Use& use) {
  return use.slot->format.is_vector || (~use.value & top_of_exponent(use.slot->format)) == 0;
}

}  // namespace

void ChunkEncoder::clear() {
  for (const Seen& each : seen_) {
    seen_by_site_[each.site] = 0;
  }
  seen_.clear();
  readers_state_.emplace();
  readers_outer_count_.reset();
  gaps_.clear();
  sites_.clear();
  times_.clear();
  columns_.resize(std::min(columns_.size(), 2 * column_count_));
  std::ranges::for_each(columns_, &Column::clear);
  column_count_ = 0;
}

inline ChunkEncoder::Seen& ChunkEncoder::seen(const Site& site) {
  if (site.id >= seen_by_site_.size()) {
    seen_by_site_.resize(site.id + 1);
  }
  uint32_t& place = seen_by_site_[site.id];
  if (place == 0) {
    seen_.push_back({.site = site.id});
    place = seen_.size();
  }
  return seen_[place - 1];
}

inline void ChunkEncoder::add_values(const Site& site, Seen& seen, const uint64_t* values) {
  if (seen.count++ == 0) {
    seen.first_column = column_count_;
    column_count_ += site.columns.size();
    columns_.resize(std::max(columns_.size(), column_count_));
  }
  Column* column = columns_.data() + seen.first_column;
  for (const uint8_t raw_size : site.columns) {
    if (raw_size != 0) {
      column->add_raw(*values, raw_size);
    } else {
      column->add_difference(*values);
    }
    ++column;
    ++values;
  }
}

void ChunkEncoder::note_float(const Use& use) {
  for (unsigned starts = use.has_value ? use.lane_starts() : 0; starts != 0; starts &= starts - 1) {
    if (const Element lane = use.lane_at(std::countr_zero(starts)); !is_finite(lane)) {
      (std::isnan(lane.to_double()) ? summary_.has_nan : summary_.has_infinity) = true;
    }
  }
}

inline void ChunkEncoder::summarize(const Use& use, bool is_hidden, Seen& seen) {
  if (use.kind() == Kind::store) {
    widen(is_hidden ? seen.hidden_stores : seen.stores, use.has_address ? use.range() : everywhere);
  } else if (use.kind() == Kind::load && use.has_address && !is_hidden) {
    widen(seen.loads, use.range());
  }
  if (use.slot->gives_float && may_be_non_finite(use) && !is_hidden) {
    note_float(use);
  }
}

Footprint ChunkEncoder::footprint(Range Seen::* kind) const {
  std::vector<Range> ranges;
  for (const Seen& each : seen_) {
    if (!(each.*kind).empty()) {
      ranges.push_back(each.*kind);
    }
  }
  return Footprint::around(std::move(ranges));
}

std::string ChunkEncoder::site_counts() const {
  std::string out;
  uint64_t last = 0;
  for (const Seen& each : seen_) {
    if (each.count != 0) {
      append_number(out, fold_sign(each.site - std::exchange(last, each.site)));
      append_number(out, each.count);
      append_number(out, each.least_depth);
    }
  }
  return out;
}

std::string ChunkEncoder::join_columns() const {
  std::vector<std::string_view> parts = {gaps_, sites_.bytes(), times_.bytes()};
  for (const Column& column : std::span(columns_).first(column_count_)) {
    parts.push_back(column.bytes());
  }
  std::string body;
  append_number(body, parts.size());
  size_t size = 0;
  for (const std::string_view part : parts) {
    append_number(body, part.size());
    size += part.size();
  }
  body.reserve(body.size() + size);
  for (const std::string_view part : parts) {
    body += part;
  }
  return body;
}

void ChunkEncoder::start_gap(TileProgress& progress) {
  readers_state_ = progress.state.copy_registers();
  progress.last_stored_step = progress.state.next_number() - 1;
}

// Stores what a reader cannot work out for the step at `site`. That always takes in the calls made
// since the last stored step, so that each call is in the state of the first stored step within it.
void ChunkEncoder::update_reader(const Site& site, TileProgress& progress) {
  CoreState& state = progress.state;
  state.arrive_at(site);
  if (!readers_state_) {
    if (state.calls().depth() >= *readers_outer_count_ + least_repeated_calls) {
      return;
    }
    start_gap(progress);
  }
  size_t kept = state.calls().depth_before(progress.last_stored_step);
  if (!readers_outer_count_ ||
      (*readers_outer_count_ != 0 && kept < *readers_outer_count_ + least_repeated_calls)) {
    kept -= std::min(kept, repeated_calls);
    readers_outer_count_ = kept;
  }
  sites_.add_number(gap_code);
  state.append_changes(gaps_, *std::exchange(readers_state_, std::nullopt), kept);
}

void ChunkEncoder::begin(TileId tile, TileProgress& progress) {
  clear();
  progress_ = &progress;
  summary_ = {.tile = tile, .first_step = progress.state.next_number(), .first_time = UINT64_MAX};
}

void ChunkEncoder::add(const Site& site, uint64_t time, bool is_hidden, const uint64_t* values) {
  CoreState& state = progress_->state;
  if (is_hidden && !readers_state_) {
    start_gap(*progress_);
  } else if (!is_hidden && (readers_state_ || readers_outer_count_ != 0)) [[unlikely]] {
    update_reader(site, *progress_);
  }
  Seen& own = seen(site);
  state.pass(site, values, [&](const Use& use) { summarize(use, is_hidden, own); });
  if (site.has(Site::hides_stores)) [[unlikely]] {
    (is_hidden ? own.hidden_stores : own.stores) = everywhere;
  }
  summary_.first_time = std::min(summary_.first_time, time);
  summary_.last_time = std::max(summary_.last_time, time);
  if (!is_hidden) {
    ++summary_.count;
    own.least_depth = std::min<uint32_t>(own.least_depth, state.calls().depth());
    sites_.add_difference(site.id, 1);
    times_.add_difference(time);
    add_values(site, own, values);
  }
}

EncodedChunk ChunkEncoder::finish() {
  const uint64_t end_step = progress_->state.next_number();
  if (!readers_state_) {
    progress_->last_stored_step = end_step - 1;
  }
  summary_.end_step = end_step;
  summary_.loads = footprint(&Seen::loads);
  summary_.stores = footprint(&Seen::stores);
  summary_.hidden_stores = footprint(&Seen::hidden_stores);
  if (seen_.size() * least_steps_for_each_counted_site <= summary_.count) {
    summary_.site_counts = site_counts();
  }
  EncodedChunk chunk{.body = join_columns()};
  summary_.append_to(chunk.head);
  return chunk;
}

void EncodedChunk::append_block_to(std::string& out) const {
  append_block(out, BlockKind::chunk, head, body);
}

}  // namespace limn::trace
