// Whether a step starts an execution depends only on the steps near it, so both directions find the
// same ones. It does if its instruction comes round again, and none of the line's that has run
// since has a lower rank. The instruction that first ran in a loop is thus the start of each
// iteration.

#include "query/timeline/executions.h"

#include <algorithm>
#include <map>

#include "query/steps/step_rows.h"

namespace limn::query {

using trace::Site;

const LineSite* Executions::line_site_of(const Site& site) const {
  const auto found = sites_.find(&site);
  return found != sites_.end() ? &found->second : nullptr;
}

// Returns the nearest wanted step of the same copy of the line, in the same call.
std::optional<Position> Executions::find_in_call(const Position& from, Direction direction,
                                                 Wanted wanted) {
  const uint32_t copy = line_site_of(*from.site)->copy;
  const auto found = searcher_.find(from.step, direction, [&](const Site& site, size_t depth) {
    const LineSite* own = depth <= from.depth ? line_site_of(site) : nullptr;
    return depth < from.depth || (own != nullptr && own->copy == copy && wanted(*own));
  });
  return found && found->depth == from.depth ? found : std::nullopt;
}

// Returns the nearest step that is neither in the inlined call nor in what that calls.
std::optional<Position> Executions::find_beyond_inlined_call(const Position& from,
                                                             Direction direction) {
  const uint32_t copy = line_site_of(*from.site)->copy;
  return searcher_.find(from.step, direction, [&](const Site& site, size_t depth) {
    const LineSite* own = line_site_of(site);
    if (own == nullptr) {
      return depth < from.depth || (depth == from.depth && has_line(site));
    }
    return depth != from.depth || own->copy != copy || !own->is_in_inlined_call ||
           own->marks_iteration;
  });
}

// The loops of an inlined function are not the line's.
bool Executions::goes_on_in_inlined_call(const Position& position) {
  const LineSite& own = *line_site_of(*position.site);
  if (!own.is_in_inlined_call) {
    return false;
  }
  const auto before =
      searcher_.find(position.step, Direction::backward, [&](const Site& site, size_t depth) {
        return depth <= position.depth && (has_line(site) || line_site_of(site) != nullptr);
      });
  const LineSite* earlier = before ? line_site_of(*before->site) : nullptr;
  return earlier != nullptr && before->depth == position.depth && earlier->copy == own.copy &&
         earlier->is_in_inlined_call;
}

// Without optimisation a loop tests its condition once more than it has iterations. That pass
// leaves the line at its first branch, and never gets to the instruction that ended the one before.
bool Executions::is_last_test_of_loop(const Position& position) {
  const auto is_at_depth = [&](const Site& /*site*/, size_t depth) {
    return depth <= position.depth;
  };
  const auto end = searcher_.find(position.step, Direction::backward, is_at_depth);
  const LineSite* last = line_site_of(*end->site);
  if (last == nullptr || last->is_in_inlined_call) {
    return false;
  }
  const uint32_t rank = line_site_of(*position.site)->rank;
  const auto next = find_in_call(position, Direction::forward, [&](const LineSite& each) {
    return each.rank <= rank || each.rank == last->rank;
  });
  if (last->rank == rank || (next && line_site_of(*next->site)->rank >= rank)) {
    return false;
  }
  const auto find_next = [&](uint64_t from, bool is_branch) {
    return searcher_.find(from, Direction::forward, [&](const Site& site, size_t depth) {
      return depth <= position.depth && (site.flow == trace::Flow::branch) == is_branch;
    });
  };
  const auto branch = find_next(end->step, /*is_branch=*/true);
  const auto after = branch ? find_next(branch->step, /*is_branch=*/false) : std::nullopt;
  return after && line_site_of(*branch->site) != nullptr && line_site_of(*after->site) == nullptr;
}

bool Executions::starts_at(const Position& position) {
  const LineSite* own = line_site_of(*position.site);
  if (own == nullptr) {
    return false;
  }
  const auto rank_of_last = [&](Wanted wanted) {
    const auto last = find_in_call(position, Direction::backward, wanted);
    return last ? std::optional(line_site_of(*last->site)->rank) : std::nullopt;
  };
  if (own->marks_iteration) {
    const auto last = find_in_call(position, Direction::backward, [](const LineSite& each) {
      return each.marks_iteration || each.precedes_marks;
    });
    const LineSite* earlier = last ? line_site_of(*last->site) : nullptr;
    if (earlier != nullptr && earlier->marks_iteration && earlier->rank < own->rank) {
      return true;
    }
  }
  if (goes_on_in_inlined_call(position)) {
    return false;
  }
  if (const auto rank =
          rank_of_last([&](const LineSite& each) { return each.rank <= own->rank; })) {
    return *rank == own->rank && !is_last_test_of_loop(position);
  }
  return !rank_of_last([](const LineSite& /*each*/) { return true; });
}

std::optional<uint64_t> Executions::find(std::optional<uint64_t> from, Direction direction) {
  const auto is_on_line = [&](const Site& site, size_t /*depth*/) {
    return line_site_of(site) != nullptr;
  };
  std::optional<Position> here = searcher_.find(from, direction, is_on_line);
  while (here && !starts_at(*here)) {
    uint64_t passed = here->step;
    // An inlined call may be long, and only its first step can be a start.
    if (goes_on_in_inlined_call(*here)) {
      const std::optional<uint64_t> beyond = step_of(find_beyond_inlined_call(*here, direction));
      if (direction == Direction::forward) {
        passed = beyond ? *beyond - 1 : UINT64_MAX - 1;
      } else {
        passed = std::min(passed, searcher_.find(beyond, Direction::forward, is_on_line)->step + 1);
      }
    }
    here = searcher_.find(passed, direction, is_on_line);
  }
  return step_of(here);
}

std::optional<Stop> find_execution(Run& run, TileId tile, uint64_t from, std::string_view file,
                                   uint32_t line, Direction direction) {
  const std::optional<uint64_t> start = Executions(run, tile, file, line).find(from, direction);
  if (!start) {
    return std::nullopt;
  }
  const TileState state = run.state_at(tile, *start);
  const std::span<const SourceLocation> frames = state.step.step().site->place->frames;
  const auto frame = std::ranges::find_if(
      frames, [&](const SourceLocation& each) { return each.line == line && each.file == file; });
  return Stop{.step = *start, .frame = static_cast<size_t>(frame - frames.begin())};
}

std::vector<LineStart> list_line_starts(Run& run, TileId tile, Range rows) {
  std::map<std::pair<std::string_view, uint32_t>, Executions> lines;
  Searcher searcher(run, tile);
  std::vector<LineStart> starts;
  for (const KeptStep& kept : steps_in_rows(run, tile, rows)) {
    const Position position = *searcher.find_any(kept.step().number + 1, Direction::backward);
    const std::span<const SourceLocation> frames = position.site->place->frames;
    for (size_t index = 0; index < frames.size(); ++index) {
      const SourceLocation& frame = frames[index];
      if (frame.line != 0 &&
          lines.try_emplace({frame.file, frame.line}, run, tile, frame.file, frame.line)
              .first->second.starts_at(position)) {
        starts.push_back({.stop = {.step = position.step, .frame = index}, .line = frame});
      }
    }
  }
  return starts;
}

}  // namespace limn::query
