#include "query/waits/activity.h"

#include <algorithm>
#include <ranges>

#include "base/host/contains.h"
#include "query/inquiry.h"
#include "query/outcome.h"

namespace limn::query {
namespace {

// Reading this many takes about a tenth of a second.
constexpr uint64_t most_steps_of_a_window = 4'000'000;
constexpr size_t most_messages_of_a_row = 64;
constexpr size_t most_path_passages = 512;
constexpr size_t most_chunks_to_a_partner = 4;

struct TimeSpan {
  Range times;
  bool is_work = false;
  std::optional<uint64_t> task;
};

struct TimedMessage {
  uint64_t time = 0;
  Address address = 0;
  bool is_sent = false;
};

// A chunk that has steps, with the time since the last step before it.
struct TimedChunk {
  const trace::Chunk* chunk = nullptr;
  uint64_t start = 0;

  Range times() const { return {start, chunk->summary.last_time + 1}; }
};

struct ChunkActivity {
  std::vector<TimeSpan> spans;
  std::vector<TimedMessage> messages;
};

Range shared_times(Range one, Range other) {
  const uint64_t begin = std::max(one.begin, other.begin);
  return {begin, std::max(begin, std::min(one.end, other.end))};
}

bool has_all_steps(const trace::ChunkSummary& chunk) {
  return chunk.count == chunk.end_step - chunk.first_step;
}

// Nothing is known of the time before a chunk if steps may have been left out there.
std::vector<TimedChunk> timed_chunks_of(const trace::TileTrace& trace) {
  std::vector<TimedChunk> chunks;
  std::optional<uint64_t> end;
  for (const trace::Chunk& chunk : trace.chunks) {
    const trace::ChunkSummary& own = chunk.summary;
    if (own.count != 0) {
      chunks.push_back({.chunk = &chunk, .start = end.value_or(own.first_time)});
    }
    end = has_all_steps(own) ? std::optional(own.last_time + 1) : std::nullopt;
  }
  return chunks;
}

// Calls `visit` with each column that has some of the times, and with how much of them it has.
template <typename Visit>
void for_each_time_column(const TimeWindow& window, Range times, Visit visit) {
  times = shared_times(times, window.times());
  while (!times.empty()) {
    const size_t column = (times.begin - window.first_time) / window.column_time;
    const uint64_t end =
        std::min(times.end, window.first_time + ((column + 1) * window.column_time));
    visit(column, end - times.begin);
    times.begin = end;
  }
}

// Adds up one tile's time by columns.
class RowPainter {
 public:
  explicit RowPainter(const TimeWindow& window) : window_(window) {}

  // `share` is the part of the span's time that counts.
  void add(const TimeSpan& span, double share = 1) {
    for_each_time_column(window_, span.times, [&](size_t column, uint64_t time) {
      (span.is_work ? work_ : waiting_)[column] += share * static_cast<double>(time);
      if (span.task) {
        time_by_task_[column][*span.task] += time;
      }
    });
  }

  void finish(TileActivity& row) const {
    for (size_t column = 0; column < TimeWindow::column_count; ++column) {
      row.work[column] = share_of(work_[column]);
      row.waiting[column] = share_of(waiting_[column]);
      if (time_by_task_[column].empty()) {
        continue;
      }
      const auto time_of = [](const auto& entry) { return entry.second; };
      const uint64_t task = std::ranges::max_element(time_by_task_[column], {}, time_of)->first;
      const size_t index = std::ranges::find(row.tasks, task) - row.tasks.begin();
      if (index == row.tasks.size()) {
        row.tasks.push_back(task);
      }
      row.task[column] = index < UINT8_MAX ? index + 1 : 0;
    }
  }

 private:
  uint8_t share_of(double time) const {
    const double share = time * UINT8_MAX / static_cast<double>(window_.column_time);
    return time > 0 ? static_cast<uint8_t>(std::clamp<double>(share + 0.5, 1, UINT8_MAX)) : 0;
  }

  TimeWindow window_;
  std::array<double, TimeWindow::column_count> work_{};
  std::array<double, TimeWindow::column_count> waiting_{};
  std::array<std::map<uint64_t, uint64_t>, TimeWindow::column_count> time_by_task_;
};

class ActivityFinder {
 public:
  ActivityFinder(Session& session, const TimeWindow& window)
      : session_(session), run_(session.run()), window_(window) {}

  Activity find(std::span<const TileId> tiles) {
    std::vector<TimedChunk> all;
    uint64_t steps = 0;
    for (const TileId tile : tiles) {
      for (const TimedChunk& each : chunks_in_window(tile)) {
        all.push_back(each);
        steps += each.chunk->summary.count;
      }
    }
    Activity activity{.is_rough = steps > most_steps_of_a_window};
    if (!activity.is_rough) {
      Inquiry::in_parallel(all.size(), [&](size_t index, size_t /*worker*/) { read(all[index]); });
    }
    activity.tiles.reserve(tiles.size());
    for (const TileId tile : tiles) {
      activity.tiles.push_back(row_of(tile, activity.is_rough));
    }
    return activity;
  }

 private:
  const std::vector<TimedChunk>& chunks_of(TileId tile) {
    return chunks_.get(tile, [&] {
      const trace::TileTrace* trace = run_.trace_of(tile);
      return trace != nullptr ? timed_chunks_of(*trace) : std::vector<TimedChunk>();
    });
  }

  std::vector<TimedChunk> chunks_in_window(TileId tile) {
    std::vector<TimedChunk> chunks = chunks_of(tile);
    std::erase_if(chunks, [&](const TimedChunk& each) {
      return shared_times(each.times(), window_.times()).empty();
    });
    return chunks;
  }

  const ChunkActivity& read(const TimedChunk& timed) {
    return activities_.get(timed.chunk, [&] { return replay(timed); });
  }

  // In an import any instruction may take several cycles, so only a message's is a wait.
  ChunkActivity replay(const TimedChunk& timed) const {
    Inquiry::advance(timed.chunk->summary.count);
    ChunkActivity activity;
    std::vector<TimeSpan>& spans = activity.spans;
    uint64_t ready = timed.start;
    trace::ChunkReader reader(run_.store(), *timed.chunk);
    while (const Step* step = reader.next()) {
      const trace::Use* message = message_of(*step);
      if (message != nullptr) {
        activity.messages.push_back({.time = step->time,
                                     .address = message->address,
                                     .is_sent = !message->slot->comes_in()});
      }
      if (step->follows_gap) {
        ready = step->time;
      } else if (step->time > ready && (message != nullptr || !is_imported_)) {
        spans.push_back({.times = {std::exchange(ready, step->time), step->time}});
      }
      if (spans.empty() || !spans.back().is_work || spans.back().times.end != ready ||
          spans.back().task != step->task) {
        spans.push_back({.times = {ready, ready}, .is_work = true, .task = step->task});
      }
      ready = std::max(ready, step->time + 1);
      spans.back().times.end = ready;
    }
    return activity;
  }

  void paint_roughly(const TimedChunk& timed, RowPainter& painter) const {
    const trace::ChunkSummary& chunk = timed.chunk->summary;
    const auto length = static_cast<double>(timed.times().size());
    const double share =
        is_imported_ ? 1 : std::min(1.0, static_cast<double>(chunk.count) / length);
    painter.add({.times = timed.times(), .is_work = true}, share);
    if (has_all_steps(chunk)) {
      painter.add({.times = timed.times()}, 1 - share);
    }
  }

  TileActivity row_of(TileId tile, bool is_rough) {
    TileActivity row{.tile = tile};
    RowPainter painter(window_);
    std::vector<TimedMessage> messages;
    for (const TimedChunk& timed : chunks_in_window(tile)) {
      if (is_rough) {
        paint_roughly(timed, painter);
        continue;
      }
      for (const TimeSpan& span : read(timed).spans) {
        painter.add(span);
      }
      std::ranges::copy_if(
          read(timed).messages, std::back_inserter(messages),
          [&](const TimedMessage& each) { return window_.times().contains(each.time); });
    }
    if (ends_in_wait(tile)) {
      painter.add({.times = {run_.store().tiles().at(tile).last_time + 1, run_.end_time()}});
    }
    painter.finish(row);
    row.has_more_messages = messages.size() > most_messages_of_a_row;
    if (!row.has_more_messages) {
      add_passages(messages, row);
    }
    return row;
  }

  bool ends_in_wait(TileId tile) const {
    const std::optional<TileEnding> ending = find_ending(session_, tile);
    return ending && ending->wait != nullptr && run_.store().is_complete() &&
           has_all_steps(run_.trace_of(tile)->chunks.back().summary);
  }

  void add_passages(std::span<const TimedMessage> messages, TileActivity& row) {
    for (const TimedMessage& message : messages) {
      const TileId peer = trace::peer_of(message.address);
      if (const std::optional<uint64_t> time = find_partner(row.tile, message)) {
        row.messages.push_back(message.is_sent ? Passage{row.tile, message.time, peer, *time}
                                               : Passage{peer, *time, row.tile, message.time});
      }
    }
  }

  // Returns the time of the send for a receive, and of the receive for a send.
  std::optional<uint64_t> find_partner(TileId tile, const TimedMessage& message) {
    const std::vector<TimedChunk>& chunks = chunks_of(trace::peer_of(message.address));
    const Address wanted = trace::message_address(tile, trace::sequence_of(message.address));
    const auto last_time_of = [](const TimedChunk& each) { return each.chunk->summary.last_time; };
    const size_t nearest =
        std::ranges::lower_bound(chunks, message.time, {}, last_time_of) - chunks.begin();
    for (size_t distance = 0; distance < most_chunks_to_a_partner; ++distance) {
      const size_t index = message.is_sent ? nearest + distance : nearest - distance;
      if (index >= chunks.size()) {
        continue;
      }
      for (const TimedMessage& other : read(chunks[index]).messages) {
        if (other.address == wanted && other.is_sent != message.is_sent) {
          return other.time;
        }
      }
    }
    return std::nullopt;
  }

  Session& session_;
  Run& run_;
  TimeWindow window_;
  bool is_imported_ = run_.directory().manifest().is_imported;
  Memo<TileId, std::vector<TimedChunk>> chunks_;
  Memo<const trace::Chunk*, ChunkActivity> activities_;
};

}  // namespace

// A recording starts at 0, which saves reading all of its tiles.
uint64_t start_time_of(const Run& run) {
  uint64_t start = run.directory().manifest().is_imported ? run.end_time() - 1 : 0;
  for (const auto& [tile, entry] : run.store().tiles()) {
    if (start != 0 && entry.step_count != 0) {
      start = std::min(start, timed_chunks_of(*run.trace_of(tile))[0].chunk->summary.first_time);
    }
  }
  return start;
}

Activity find_activity(Session& session, std::span<const TileId> tiles, const TimeWindow& window) {
  return ActivityFinder(session, window).find(tiles);
}

PathMarks mark_path(const CriticalPath& path, std::span<const TileId> tiles,
                    const TimeWindow& window) {
  PathMarks marks{.columns = std::vector<TimeColumns>(tiles.size())};
  const std::vector<PathSegment>& all = path.segments;
  for (auto segment = std::ranges::lower_bound(all, window.first_time, {}, &PathSegment::last_time);
       segment != all.end() && segment->first_time < window.times().end; ++segment) {
    const size_t row = std::ranges::find(tiles, segment->tile) - tiles.begin();
    if (row != tiles.size()) {
      for_each_time_column(
          window, {segment->first_time, segment->last_time + 1},
          [&](size_t column, uint64_t /*time*/) { marks.columns[row][column] = 1; });
    }
    if (segment != all.begin() && (row != tiles.size() || contains(tiles, segment[-1].tile))) {
      marks.passages.push_back({.from = segment[-1].tile,
                                .from_time = segment[-1].last_time,
                                .to = segment->tile,
                                .to_time = segment->first_time});
    }
  }
  if (marks.passages.size() > most_path_passages) {
    marks.passages.clear();
  }
  return marks;
}

}  // namespace limn::query
