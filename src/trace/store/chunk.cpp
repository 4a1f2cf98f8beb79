#include "trace/store/chunk.h"

#include <algorithm>

#include "trace/store/numbers.h"

namespace limn::trace {
namespace {

constexpr size_t most_ranges = 24;

// Joins those that are at most `gap` apart. They are in order.
void join(std::vector<Range>& ranges, uint64_t gap) {
  size_t kept = 0;
  for (const Range& range : ranges) {
    if (kept != 0 &&
        (range.begin <= ranges[kept - 1].end || range.begin - ranges[kept - 1].end <= gap)) {
      ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
}

}  // namespace

Footprint Footprint::around(std::vector<Range> ranges) {
  std::erase_if(ranges, [](const Range& range) { return range.empty(); });
  std::ranges::sort(ranges, {}, &Range::begin);
  join(ranges, 0);
  for (uint64_t gap = 4; ranges.size() > most_ranges; gap *= 2) {
    join(ranges, gap);
  }
  Footprint footprint;
  footprint.ranges_ = std::move(ranges);
  return footprint;
}

bool Footprint::touches(Range range) const {
  return std::ranges::any_of(
      ranges_, [&](const Range& own) { return own.begin < range.end && range.begin < own.end; });
}

void Footprint::append_to(std::string& out) const {
  append_number(out, ranges_.size());
  Address last = 0;
  for (const Range& range : ranges_) {
    append_number(out, range.begin - last);
    append_number(out, range.size());
    last = range.end;
  }
}

Footprint Footprint::read(Cursor& cursor) {
  Footprint footprint;
  footprint.ranges_.resize(read_number(cursor, most_ranges));
  Address last = 0;
  for (Range& range : footprint.ranges_) {
    range.begin = last + cursor.uleb();
    range.end = range.begin + cursor.uleb();
    last = range.end;
  }
  return footprint;
}

void ChunkSummary::append_to(std::string& out) const {
  const uint64_t flags = (has_nan ? 1 : 0) | (has_infinity ? 2 : 0);
  for (const uint64_t number :
       {uint64_t{tile.x}, uint64_t{tile.y}, first_step, end_step - first_step, count, first_time,
        last_time - first_time, flags}) {
    append_number(out, number);
  }
  for (const Footprint* footprint : {&loads, &stores, &hidden_stores}) {
    footprint->append_to(out);
  }
  append_number(out, site_counts.size());
  out += site_counts;
}

ChunkSummary ChunkSummary::read_counts(Cursor& cursor) {
  ChunkSummary summary;
  summary.tile.x = read_number(cursor, UINT16_MAX);
  summary.tile.y = read_number(cursor, UINT16_MAX);
  summary.first_step = read_number(cursor, INT64_MAX);
  summary.end_step = summary.first_step + read_number(cursor, max_chunk_steps);
  summary.count = read_number(cursor, summary.end_step - summary.first_step);
  summary.first_time = cursor.uleb();
  summary.last_time = summary.first_time + cursor.uleb();
  return summary;
}

ChunkSummary ChunkSummary::read(Cursor& cursor) {
  ChunkSummary summary = read_counts(cursor);
  const uint64_t flags = cursor.uleb();
  summary.has_nan = (flags & 1) != 0;
  summary.has_infinity = (flags & 2) != 0;
  for (Footprint* footprint : {&summary.loads, &summary.stores, &summary.hidden_stores}) {
    *footprint = Footprint::read(cursor);
  }
  summary.site_counts = as_text(cursor.bytes(cursor.uleb()));
  return summary;
}

}  // namespace limn::trace
