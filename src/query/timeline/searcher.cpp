#include "query/timeline/searcher.h"

#include <algorithm>

#include "query/inquiry.h"
#include "query/steps/frames.h"

namespace limn::query {

std::span<const SourceLocation> own_frames(const trace::Site& site) {
  const std::span<const SourceLocation> all = site.place->frames;
  return {std::ranges::find_if_not(all, is_device_header, &SourceLocation::file), all.end()};
}

bool has_line(const trace::Site& site) {
  const std::span<const SourceLocation> frames = own_frames(site);
  return !frames.empty() && frames[0].line != 0;
}

std::optional<Position> Searcher::find(std::optional<uint64_t> from, Direction direction,
                                       Test test) {
  constexpr size_t near_chunks = 16;  // A search that goes further is worth all cores.
  const bool is_forward = direction == Direction::forward;
  const Range steps =
      is_forward ? Range{from ? *from + 1 : 0, UINT64_MAX} : Range{0, from.value_or(UINT64_MAX)};
  const size_t first = is_forward ? trace_.chunk_of(steps.begin)
                                  : std::min(trace_.chunk_of(steps.end), trace_.chunks.size() - 1);
  for (size_t distance = 0;; ++distance) {
    // Going back from the first chunk wraps around.
    const size_t index = is_forward ? first + distance : first - distance;
    if (index >= trace_.chunks.size()) {
      return std::nullopt;
    }
    Inquiry::advance();
    if (distance == near_chunks) {
      run_.site_index().prepare(trace_);
    }
    if (const auto found = find_in(trace_.chunks[index], steps, is_forward, test)) {
      return found;
    }
  }
}

std::optional<Position> Searcher::find_any(std::optional<uint64_t> from, Direction direction) {
  return find(from, direction, [](const trace::Site& /*site*/, size_t /*depth*/) { return true; });
}

std::optional<Position> Searcher::find_in(const trace::Chunk& chunk, Range steps, bool is_forward,
                                          Test test) {
  SiteIndex& index = run_.site_index();
  const auto may_pass = [&](const SiteCount& each) {
    return test(*each.site, each.least_depth) || test(*each.site, SIZE_MAX);
  };
  if (std::ranges::none_of(index.of(chunk), may_pass)) {
    return std::nullopt;
  }
  const auto all = index.positions_of(chunk);
  const std::span wanted(std::ranges::lower_bound(*all, steps.begin, {}, &Position::step),
                         std::ranges::lower_bound(*all, steps.end, {}, &Position::step));
  for (size_t distance = 0; distance < wanted.size(); ++distance) {
    const Position& each = wanted[is_forward ? distance : wanted.size() - 1 - distance];
    if (test(*each.site, each.depth)) {
      return each;
    }
  }
  return std::nullopt;
}

}  // namespace limn::query
