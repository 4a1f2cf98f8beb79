#include "query/timeline/stepping.h"

#include <algorithm>
#include <ranges>

#include "base/host/error.h"
#include "query/steps/step_rows.h"

namespace limn::query {
namespace {

using trace::Site;
using Frames = std::span<const SourceLocation>;

// How many of the outermost frames are on the same lines.
size_t count_common(Frames left, Frames right) {
  const auto ends = std::ranges::mismatch(std::views::reverse(left), std::views::reverse(right),
                                          &SourceLocation::same_line);
  return ends.in1 - left.rbegin();
}

// The steps that belong to one line or one call: those that are deeper, and those at this depth
// whose outermost frames are these.
struct Scope {
  size_t depth = 0;
  Frames frames;
  bool needs_inlined_call = false;

  bool holds(const Site& site, size_t own_depth) const {
    const Frames own = site.place->frames;
    return own_depth > depth || (own_depth == depth && count_common(own, frames) == frames.size() &&
                                 (!needs_inlined_call || own.size() > frames.size()));
  }
};

// Returns the scope of the line that one of the stack's frames is on.
Scope scope_of_frame(const TileState& state, size_t frame) {
  const trace::CallStack& calls = state.core.calls();
  const Site* site = state.step.step().site;
  for (size_t depth = calls.depth();; site = calls.inner()[--depth - calls.outer_count()].site) {
    const Frames frames = site->place->frames;
    const size_t count = std::max<size_t>(frames.size(), 1);
    if (frame < count) {
      return {.depth = depth, .frames = frames.subspan(frame)};
    }
    if (depth == calls.outer_count()) {
      throw Error("the stack has no such frame");
    }
    frame -= count;
  }
}

// Returns the step that made the call at this depth, if the stack has that.
std::optional<uint64_t> call_at_depth(const trace::CallStack& calls, size_t depth) {
  return depth > calls.outer_count()
             ? std::optional(calls.inner()[depth - 1 - calls.outer_count()].step)
             : std::nullopt;
}

class Mover {
 public:
  Mover(Run& run, const TileState& state, Direction direction)
      : run_(run),
        state_(state),
        tile_(state.step.tile()),
        from_(state.step.step().number),
        direction_(direction),
        searcher_(run, tile_) {}

  std::optional<uint64_t> by_line() {
    Position here{state_.step.step().site, state_.core.calls().depth(), from_};
    const auto is_other_line = [&](const Site& site, size_t depth) {
      return can_stop_at(site) &&
             (depth != here.depth || !std::ranges::equal(own_frames(site), own_frames(*here.site),
                                                         &SourceLocation::same_line));
    };
    if (direction_ == Direction::forward) {
      return find_within_call(here.depth, is_other_line);
    }
    const auto last = searcher_.find(
        from_, direction_, [&](const Site& site, size_t /*depth*/) { return can_stop_at(site); });
    if (!last) {
      return std::nullopt;
    }
    here = *last;
    return start_of_run(here, is_other_line);
  }

  std::optional<uint64_t> over(Scope scope) {
    if (scope.frames.empty() || scope.frames[0].line == 0) {
      return find_within_call(
          scope.depth, [&](const Site& /*site*/, size_t depth) { return depth <= scope.depth; });
    }
    const auto is_outside = [&](const Site& site, size_t depth) {
      return can_stop_at(site) && !scope.holds(site, depth);
    };
    if (direction_ == Direction::forward) {
      return find_within_call(scope.depth, is_outside);
    }
    const auto last = searcher_.find(from_, direction_, [&](const Site& site, size_t depth) {
      return can_stop_at(site) && depth <= scope.depth;
    });
    if (!last) {
      return std::nullopt;
    }
    Frames frames = own_frames(*last->site);
    if (last->depth == scope.depth) {
      const size_t wanted = std::min(count_common(frames, scope.frames) + 1, scope.frames.size());
      frames = frames.last(std::min(frames.size(), wanted));
    }
    scope = {.depth = last->depth, .frames = frames};
    return start_of_run(*last, is_outside);
  }

  // Out of a function that a library has called, it goes on to the user's call of the library.
  std::optional<uint64_t> out(const Scope& line) {
    const bool is_inlined = line.frames.size() > 1;
    const Scope call{.depth = line.depth,
                     .frames = is_inlined ? line.frames.subspan(1) : Frames(),
                     .needs_inlined_call = is_inlined};
    const std::optional<uint64_t> step =
        find_within_call(call.depth, [&](const Site& site, size_t depth) {
          return depth < call.depth || (has_line(site) && !call.holds(site, depth));
        });
    if (!step) {
      return std::nullopt;
    }
    const TileState outside = run_.state_at(tile_, *step);
    const trace::CallStack& calls = outside.core.calls();
    const trace::Call* own = run_.user_code().is_library(*outside.step.step().site)
                                 ? run_.user_code().find_own_call(calls)
                                 : nullptr;
    if (own == nullptr) {
      return step;
    }
    const size_t own_depth = calls.depth_before(own->step);
    const auto is_back = [&](const Site& /*site*/, size_t depth) { return depth <= own_depth; };
    return step_of(searcher_.find(step, direction_, is_back)).value_or(*step);
  }

 private:
  bool can_stop_at(const Site& site) const {
    return has_line(site) && !run_.user_code().is_library(site);
  }

  // Returns the nearest step that passes, or else the nearest beyond the call at this depth if the
  // trace leaves out the steps that end that call.
  std::optional<uint64_t> find_within_call(size_t depth, Searcher::Test test) {
    const std::optional<uint64_t> found = step_of(searcher_.find(from_, direction_, test));
    const std::optional<uint64_t> call = call_at_depth(state_.core.calls(), depth);
    if (!call || !run_.has_gaps(tile_)) {
      return found;
    }
    if (direction_ == Direction::backward) {
      return std::max(found, step_of(searcher_.find_any(*call + 1, direction_)));
    }
    const uint64_t end = found.value_or(run_.last_step_of(tile_) + 1);
    const auto is_in_call = [&](uint64_t step) {
      const TileState state = run_.state_at(tile_, next_traced_step(run_, tile_, step));
      return state.core.calls().depth_before(*call + 1) >= depth;
    };
    const auto steps = std::views::iota(from_ + 1, end);
    const auto beyond = std::ranges::partition_point(steps, is_in_call);
    return beyond != steps.end() ? std::optional(next_traced_step(run_, tile_, *beyond)) : found;
  }

  // Returns the first step with a line, in the unbroken run of steps that `last` is in.
  uint64_t start_of_run(const Position& last, Searcher::Test is_outside) {
    std::optional<uint64_t> before =
        step_of(searcher_.find(last.step, Direction::backward, is_outside));
    if (run_.has_gaps(tile_)) {
      before =
          std::max(before, call_at_depth(run_.state_at(tile_, last.step).core.calls(), last.depth));
    }
    const auto is_start = [&](const Site& site, size_t depth) {
      return depth <= last.depth && can_stop_at(site);
    };
    return searcher_.find(before, Direction::forward, is_start).value_or(last).step;
  }

  Run& run_;
  const TileState& state_;
  TileId tile_;
  uint64_t from_;
  Direction direction_;
  Searcher searcher_;
};

std::vector<StackFrame> stack_in(const Run& run, const TileState& state) {
  return stack_of(run, state.step.tile(), state.step.step(), state.core.calls());
}

// Having come from a frame that had `callers` around it, a move stays as far out, though the step
// may be within an inlined call.
size_t frame_after(std::span<const StackFrame> before, std::span<const StackFrame> after,
                   size_t callers) {
  const auto ends = std::ranges::mismatch(std::views::reverse(before), std::views::reverse(after),
                                          &SourceLocation::same_line);
  const size_t level =
      std::min({callers, static_cast<size_t>(ends.in1 - before.rbegin()), after.size() - 1});
  const size_t real = std::ranges::find_if_not(after, &StackFrame::inlined) - after.begin();
  return std::min(real, std::max(after.size() - 1 - level, first_own_frame(after)));
}

// After a step over, a frame may be looked at that has an inlined call within it already.
bool is_at_inlined_call(std::span<const StackFrame> stack, size_t frame) {
  return frame > first_own_frame(stack) && frame < stack.size() &&
         std::ranges::all_of(stack.first(frame), &StackFrame::inlined) &&
         stack[frame - 1].line != 0;
}

std::optional<uint64_t> find_own_line_from_edge(Run& run, TileId tile, Direction direction) {
  const auto is_own = [&](const Site& site) {
    return has_line(site) && !run.user_code().is_library(site);
  };
  if (std::ranges::none_of(run.catalog().sites(), is_own)) {
    return std::nullopt;
  }
  const auto test = [&](const Site& site, size_t /*depth*/) { return is_own(site); };
  return step_of(Searcher(run, tile).find(std::nullopt, direction, test));
}

}  // namespace

size_t first_own_frame(std::span<const StackFrame> stack) {
  const auto found = std::ranges::find_if(stack, [](const StackFrame& frame) {
    return !frame.file.empty() && !is_device_header(frame.file);
  });
  return found != stack.end() ? found - stack.begin() : 0;
}

std::optional<Stop> move_by(Run& run, TileId tile, Stop from, Stride stride, Direction direction) {
  const TileState state = run.state_at(tile, from.step);
  if (stride == Stride::instruction) {
    const std::optional<Position> next = Searcher(run, tile).find_any(from.step, direction);
    return next ? std::optional(Stop{.step = next->step}) : std::nullopt;
  }
  const std::vector<StackFrame> before = stack_in(run, state);
  const bool goes_in = stride == Stride::line && direction == Direction::forward;
  if (goes_in && is_at_inlined_call(before, from.frame)) {
    return Stop{.step = from.step, .frame = from.frame - 1};
  }
  Mover mover(run, state, direction);
  std::optional<uint64_t> step;
  if (stride == Stride::line) {
    step = mover.by_line();
  } else if (stride == Stride::over) {
    step = mover.over(scope_of_frame(state, from.frame));
  } else {
    step = mover.out(scope_of_frame(state, from.frame));
  }
  if (!step) {
    return std::nullopt;
  }
  const std::vector<StackFrame> after = stack_in(run, run.state_at(tile, *step));
  if (stride == Stride::line) {
    return Stop{.step = *step,
                .frame = goes_in ? frame_after(before, after, SIZE_MAX) : first_own_frame(after)};
  }
  const size_t callers = before.size() - 1 - from.frame;
  const size_t level = stride == Stride::out && callers != 0 ? callers - 1 : callers;
  return Stop{.step = *step, .frame = frame_after(before, after, level)};
}

uint64_t first_step_with_line(Run& run, TileId tile) {
  const std::optional<uint64_t> found = find_own_line_from_edge(run, tile, Direction::forward);
  return found ? *found : StepStream(run, tile).next()->number;
}

uint64_t last_step_with_line(Run& run, TileId tile) {
  return find_own_line_from_edge(run, tile, Direction::backward).value_or(run.last_step_of(tile));
}

}  // namespace limn::query
