#include "query/timeline/timeline.h"

#include <fmt/format.h>

#include <algorithm>

#include "query/inquiry.h"
#include "query/steps/step_rows.h"
#include "query/timeline/executions.h"

namespace limn::query {
namespace {

bool is_nearer(const Event& one, const Event& other, Direction direction) {
  const auto order_of = [](const Event& event) {
    return std::tuple(event.time, event.tile, event.step);
  };
  return direction == Direction::forward ? order_of(one) < order_of(other)
                                         : order_of(other) < order_of(one);
}

void keep_nearer(std::optional<Event>& nearest, const std::optional<Event>& event,
                 Direction direction) {
  if (event && (!nearest || is_nearer(*event, *nearest, direction))) {
    nearest = event;
  }
}

}  // namespace

Timeline::Timeline(Session& session, std::vector<TileId> tiles, TileId first)
    : session_(session),
      run_(session.run()),
      tiles_(std::move(tiles)),
      faulted_(list_faulted_tiles(session)),
      memory_(run_),
      moment_{.tile = first} {
  if (tiles_.size() > 1) {
    run_.check_has_time("going through several tiles");
  }
  go_to_end({.direction = Direction::backward});
}

const TileEnd& Timeline::end_of(TileId tile) {
  return ends_.get(tile, [&] { return find_tile_end(session_, tile); });
}

uint64_t Timeline::first_step_of(TileId tile) {
  return next_traced_step(run_, tile, 0);
}

uint64_t Timeline::time_of(TileId tile, uint64_t step) {
  return step >= end_of(tile).step ? end_of(tile).time : run_.state_at(tile, step).step.step().time;
}

// The first time at which the tile's steps are still to run is one later if its turn is over.
Stretch Timeline::stretch_beyond(const Cut& cut, TileId tile, Direction direction) {
  const bool is_forward = direction == Direction::forward;
  if (tile == cut.tile) {
    return {.tile = tile, .steps = is_forward ? Range{cut.step, UINT64_MAX} : Range{0, cut.step}};
  }
  const auto [time, turn] = cut.order;
  const uint64_t first = time + (tile < turn && time != UINT64_MAX ? 1 : 0);
  return {.tile = tile, .times = is_forward ? Range{first, UINT64_MAX} : Range{0, first}};
}

uint64_t Timeline::step_of(TileId tile) {
  if (tile == moment_.tile) {
    return moment_.step;
  }
  const uint64_t time = stretch_beyond(moment_, tile, Direction::forward).times.begin;
  const uint64_t step = time == 0 ? 0 : run_.step_at_time(tile, time);
  const uint64_t next = next_traced_step(run_, tile, step);
  return next == 0 ? 0 : std::min(next, end_of(tile).step);
}

// `next` is the nearest step that the trace has: one after a gap, or the last before the final gap.
bool Timeline::is_in_gap(TileId tile, const Step& next) {
  const uint64_t now = moment_.order.first;
  if (!run_.has_gaps(tile) || now == UINT64_MAX) {
    return false;
  }
  if (next.time < now) {
    return next.number + 1 != run_.trace_of(tile)->end_step();
  }
  return next.time - now > 1 && next.number != 0 &&
         run_.has_gap(tile, next.number - 1, next.number);
}

TileView Timeline::view_of(TileId tile) {
  const uint64_t number = step_of(tile);
  if (number != 0 && number == end_of(tile).step && end_of(tile).address) {
    TileView view{.step = number, .time = end_of(tile).time, .address = end_of(tile).address};
    if (number == run_.trace_of(tile)->end_step()) {
      StepStream stream(run_, tile, number - 1);
      stream.next();
      view.core = stream.state().retired_copy();
    }
    return view;
  }
  TileState state = run_.state_at(tile, number);
  const Step step = state.step.step();
  if (tile != moment_.tile && is_in_gap(tile, step)) {
    return {.step = number, .time = step.time};
  }
  return {.step = number,
          .time = step.time,
          .address = step.site->address,
          .core = std::move(state.core)};
}

KnownBytes Timeline::read(TileId tile, Range range) {
  tile = run_.catalog().properties().has_shared_memory ? moment_.tile : tile;
  if (run_.has_gaps(tile) && !view_of(tile).core && !memory_.is_constant(tile, range)) {
    return {.bytes = std::vector<uint8_t>(range.size()),
            .is_known = std::vector<uint8_t>(range.size())};
  }
  return memory_.read({.tile = tile, .step = step_of(tile), .time = moment_.order.first}, range);
}

void Timeline::go_to(const Cut& cut) {
  moment_ = cut;
  is_at_event_ = false;
  unsearched_.reset();
}

void Timeline::seek(TileId tile, uint64_t step) {
  if (step >= run_.trace_of(tile)->end_step() && step != end_of(tile).step) {
    throw Error(session_.path(), fmt::format("tile {} has only the steps 0 to {}",
                                             tile.rect().describe(), end_of(tile).step));
  }
  step = std::min(next_traced_step(run_, tile, step), end_of(tile).step);
  go_to({.order = {time_of(tile, step), tile}, .tile = tile, .step = step});
}

void Timeline::seek_time(TileId tile, uint64_t time) {
  const Moment moment = run_.moment_at_time(tile, time);
  run_.check_is_not_past_cut(moment);
  go_to({.order = {time, TileId()},
         .tile = tile,
         .step = std::min(next_traced_step(run_, tile, moment.step), end_of(tile).step)});
}

bool Timeline::step(TileId tile, Direction direction) {
  const uint64_t from = step_of(tile);
  std::optional<uint64_t> next = query::step_of(Searcher(run_, tile).find_any(from, direction));
  if (!next && direction == Direction::forward && from < end_of(tile).step) {
    next = end_of(tile).step;
  }
  if (!next) {
    return false;
  }
  // After a step, the tile may have long to wait for its next. The others have not waited with it.
  const bool is_just_after = *next == from + 1;
  const uint64_t time = time_of(tile, is_just_after ? from : *next);
  const bool leaves_event =
      is_at_event_ && tile == moment_.tile && direction == Direction::backward;
  const Cut before = moment_;
  go_to({.order = {time, tile}, .tile = tile, .step = *next});
  unsearched_ = leaves_event ? std::optional(before) : std::nullopt;
  return true;
}

void Timeline::pass_step() {
  const bool was_at_event = is_at_event_;
  step(moment_.tile, Direction::forward);
  is_at_event_ = was_at_event;
}

Timeline::Move Timeline::arrive(const std::optional<Stop>& stop, Direction direction) {
  const uint64_t from = moment_.step;
  const bool is_forward = direction == Direction::forward;
  const uint64_t farthest = is_forward ? UINT64_MAX : 0;
  const uint64_t to = stop ? stop->step : farthest;
  const bool has_gap = run_.has_gap(moment_.tile, std::min(from, to), std::max(from, to));
  if (stop) {
    seek(moment_.tile, stop->step);
  }
  return {.stop = stop, .has_gap = has_gap};
}

Timeline::Move Timeline::move_by(Stride stride, size_t frame, Direction direction) {
  const TileEnd& end = end_of(moment_.tile);
  if (end.address && moment_.step == end.step) {
    return arrive(
        direction == Direction::backward ? std::optional(Stop{.step = end.step - 1}) : std::nullopt,
        direction);
  }
  const Stop from{.step = moment_.step, .frame = frame};
  return arrive(query::move_by(run_, moment_.tile, from, stride, direction), direction);
}

Timeline::Move Timeline::move_to_line(std::string_view file, uint32_t line, Direction direction) {
  return arrive(find_execution(run_, moment_.tile, moment_.step, file, line, direction), direction);
}

std::optional<Event> Timeline::find_on_tile(const Stretch& stretch, Direction direction,
                                            const Triggers& triggers) {
  std::optional<Event> nearest = find_event(run_, stretch, direction, triggers);
  if (triggers.has_faults && std::ranges::binary_search(faulted_, stretch.tile)) {
    const TileEnd& end = end_of(stretch.tile);
    if (stretch.steps.contains(end.step) && stretch.times.contains(end.time)) {
      keep_nearer(
          nearest,
          Event{
              .kind = Event::Kind::fault, .tile = stretch.tile, .step = end.step, .time = end.time},
          direction);
    }
  }
  return nearest;
}

std::optional<Event> Timeline::peek(TileId tile, Direction direction, const Triggers& triggers) {
  std::optional<uint64_t> step = step_of(tile);
  if (direction == Direction::backward) {
    step = query::step_of(Searcher(run_, tile).find_any(step, direction));
  }
  return step ? find_on_tile({.tile = tile, .steps = {*step, *step + 1}}, direction, triggers)
              : std::nullopt;
}

std::optional<Event> Timeline::find_on_others(const Cut& cut, Direction direction,
                                              const Triggers& triggers) {
  const bool is_forward = direction == Direction::forward;
  const bool is_current =
      outlook_ && outlook_->triggers == triggers && outlook_->direction == direction &&
      (is_forward ? outlook_->order <= cut.order : outlook_->order >= cut.order);
  Outlook outlook = is_current ? *outlook_ : Outlook{.triggers = triggers, .direction = direction};
  outlook.order = cut.order;
  outlook.events.resize(tiles_.size());
  std::vector<size_t> stale;
  for (size_t index = 0; index < tiles_.size(); ++index) {
    const std::optional<Event>& event = outlook.events[index];
    const Stretch stretch = stretch_beyond(cut, tiles_[index], direction);
    const bool was_left_out = tiles_[index] == outlook.own_tile;
    const bool is_passed = event && !stretch.times.contains(event->time);
    if (tiles_[index] != moment_.tile && (!is_current || was_left_out || is_passed)) {
      stale.push_back(index);
    }
  }
  Inquiry::in_parallel(stale.size(), [&](size_t index, size_t /*worker*/) {
    const Stretch stretch = stretch_beyond(cut, tiles_[stale[index]], direction);
    outlook.events[stale[index]] = find_on_tile(stretch, direction, triggers);
  });
  std::optional<Event> nearest;
  for (size_t index = 0; index < tiles_.size(); ++index) {
    if (tiles_[index] != moment_.tile) {
      keep_nearer(nearest, outlook.events[index], direction);
    }
  }
  outlook.own_tile = moment_.tile;
  outlook_ = std::move(outlook);
  return nearest;
}

void Timeline::go_to_end(const Course& course) {
  const TileId tile = course.only.value_or(moment_.tile);
  const bool is_forward = course.direction == Direction::forward;
  const uint64_t step = is_forward ? end_of(tile).step : first_step_of(tile);
  // A tile that is taken alone, or starts among steps that were left out, has its own end.
  if (course.only || (!is_forward && step != 0)) {
    seek(tile, step);
  } else {
    go_to({.order = {is_forward ? UINT64_MAX : 0, TileId()}, .tile = tile, .step = step});
  }
}

std::optional<Event> Timeline::run(const Triggers& triggers, const Course& course) {
  const TileId tile = course.only.value_or(moment_.tile);
  const bool is_forward = course.direction == Direction::forward;
  const bool passes = is_forward && course.passes_here && tile == moment_.tile;
  const Cut own{.tile = tile, .step = step_of(tile) + (passes ? 1 : 0)};
  std::optional<Event> nearest =
      find_on_tile(stretch_beyond(own, tile, course.direction), course.direction, triggers);
  if (!course.only) {
    const Cut others = is_forward ? moment_ : unsearched_.value_or(moment_);
    keep_nearer(nearest, find_on_others(others, course.direction, triggers), course.direction);
  }
  if (!nearest) {
    go_to_end(course);
    return std::nullopt;
  }
  go_to({.order = {nearest->time, nearest->tile}, .tile = nearest->tile, .step = nearest->step});
  is_at_event_ = true;
  return nearest;
}

}  // namespace limn::query
