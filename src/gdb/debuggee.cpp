#include "gdb/debuggee.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/text.h"
#include "gdb/epilogue.h"
#include "query/steps/step_text.h"

namespace limn::gdb {

using query::Direction;
using query::Event;
using query::TileId;

namespace {

auto find_like(std::vector<query::Watch>& watches, const query::Watch& wanted) {
  return std::ranges::find_if(watches, [&](const query::Watch& each) {
    return each.range == wanted.range && each.kind == wanted.kind;
  });
}

std::string_view field_for(query::Watch::Kind kind) {
  using enum query::Watch::Kind;
  if (kind == write) {
    return "watch";
  }
  return kind == read ? "rwatch" : "awatch";
}

}  // namespace

void Debuggee::set_breakpoint(Address address, bool is_set) {
  std::vector<Address>& all = triggers_.addresses;
  std::erase(all, address);
  if (is_set) {
    all.insert(std::ranges::lower_bound(all, address), address);
  }
}

void Debuggee::add_watch(query::Watch watch) {
  const auto earlier = find_like(lifted_, watch);
  if (earlier != lifted_.end()) {
    watch.tile = earlier->tile;
    lifted_.erase(earlier);
  }
  triggers_.watches.push_back(watch);
}

void Debuggee::remove_watch(const query::Watch& watch) {
  const auto found = find_like(triggers_.watches, watch);
  if (found == triggers_.watches.end()) {
    return;
  }
  if (is_at_watch_) {
    lifted_.push_back(*found);
  }
  triggers_.watches.erase(found);
}

// gdb goes on in silence where it can read neither the old value nor the new one.
std::string Debuggee::describe_unseen_write(const Event& event) {
  const query::Watch& watch = triggers_.watches[event.watch];
  query::Run& run = timeline_.session().run();
  query::MemoryHistory memory(run);
  const auto is_known = [&](uint64_t step) {
    return memory.read({.tile = event.tile, .step = step, .time = event.time}, watch.range)
        .is_whole();
  };
  if (watch.kind != query::Watch::Kind::write || !run.directory().manifest().is_imported ||
      is_known(event.step + 1) || is_known(event.step)) {
    return "";
  }
  std::string place;
  query::append_place(place, *run.state_at(event.tile, event.step).step.step().site->place,
                      Palette());
  return fmt::format("step {} writes to {:#x}, but the trace lacks the watched value{}{}",
                     event.step, event.address, place.empty() ? "" : ": ", place);
}

bool Debuggee::is_reported(TileId tile) {
  return last_fault_ == std::pair(tile, timeline_.step_of(tile));
}

// The timeline is just before the event's step.
Halt Debuggee::report(const Event& event, Direction direction) {
  if (event.kind == Event::Kind::fault) {
    last_fault_.emplace(event.tile, event.step);
    const Fault fault = describe_fault(timeline_.session(), event);
    return {.tile = event.tile,
            .signal = fault.signal,
            .message = fmt::format("tile {}: {}", event.tile.rect().describe(), fault.message)};
  }
  if (event.kind != Event::Kind::watch) {
    return {.tile = event.tile, .reason = event.kind == Event::Kind::breakpoint ? "swbreak:;" : ""};
  }
  // Going back, to stop before the access is to stop with the access still made.
  if (target_.stops_before_access == (direction == Direction::backward)) {
    timeline_.pass_step();
  }
  is_at_watch_ = target_.stops_before_access;
  return {.tile = event.tile,
          .reason = fmt::format("{}:{:x};", field_for(triggers_.watches[event.watch].kind),
                                event.address),
          .message = describe_unseen_write(event)};
}

Halt Debuggee::report_end(TileId tile, Direction direction) {
  if (direction == Direction::backward) {
    return {.tile = tile, .reason = "replaylog:begin;"};
  }
  const rundir::Report* report = timeline_.session().find_report();
  const std::string doubt = timeline_.session().run().ending().describe_trace();
  return {.tile = tile,
          .reason = "replaylog:end;",
          .message = report != nullptr && doubt.empty() ? report->summary : doubt};
}

Halt Debuggee::step(TileId tile, Direction direction) {
  is_at_watch_ = false;
  const bool may_fault = direction == Direction::forward && !is_reported(tile);
  const std::optional<Event> event =
      timeline_.peek(tile, direction, {.watches = triggers_.watches, .has_faults = may_fault});
  if (event) {
    timeline_.seek(tile, event->step);
    return report(*event, direction);
  }
  if (!timeline_.step(tile, direction)) {
    return report_end(tile, direction);
  }
  last_fault_.reset();
  return {.tile = tile};
}

Halt Debuggee::step_back_for_unwinding(TileId tile) {
  uint64_t left =
      count_epilogue_steps(timeline_.session().run(), target_, tile, timeline_.step_of(tile));
  Halt halt = step(tile, Direction::backward);
  const auto is_at_breakpoint = [&] {
    return std::ranges::binary_search(triggers_.addresses, timeline_.view_of(tile).address);
  };
  for (; left > 1 && halt.is_plain() && !is_at_breakpoint(); --left) {
    halt = step(tile, Direction::backward);
  }
  return halt;
}

Halt Debuggee::step_within(TileId tile, Range code) {
  Halt first = step(tile, Direction::forward);
  const std::optional<Address> address = timeline_.view_of(tile).address;
  if (!first.is_plain() || !address || !code.contains(*address)) {
    return first;
  }
  query::Triggers triggers = triggers_;
  triggers.code = code;
  return run(triggers, {.only = tile});
}

Halt Debuggee::run(const query::Triggers& triggers, query::Timeline::Course course) {
  is_at_watch_ = false;
  lifted_.clear();
  // gdb steps off a breakpoint by itself, and expects to get past a fault by going on.
  course.passes_here = is_reported(timeline_.tile());
  const std::optional<Event> event = timeline_.run(triggers, course);
  if (!event) {
    return report_end(timeline_.tile(), course.direction);
  }
  last_fault_.reset();
  return report(*event, course.direction);
}

Halt Debuggee::resume(Direction direction, std::optional<TileId> only) {
  return run(triggers_, {.direction = direction, .only = only});
}

}  // namespace limn::gdb
