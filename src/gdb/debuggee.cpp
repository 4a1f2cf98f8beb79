#include "gdb/debuggee.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/text.h"
#include "gdb/epilogue.h"

namespace limn::gdb {

using query::Direction;
using query::Event;
using query::TileId;

void Debuggee::set_breakpoint(Address address, bool is_set) {
  std::vector<Address>& all = triggers_.addresses;
  std::erase(all, address);
  if (is_set) {
    all.insert(std::ranges::lower_bound(all, address), address);
  }
}

void Debuggee::add_watch(const query::Watch& watch) {
  triggers_.watches.push_back(watch);
}

void Debuggee::remove_watch(Range range, query::Watch::Kind kind) {
  const auto found = std::ranges::find_if(triggers_.watches, [&](const query::Watch& each) {
    return each.range == range && each.kind == kind;
  });
  if (found != triggers_.watches.end()) {
    triggers_.watches.erase(found);
  }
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
  constexpr std::array names = {"watch", "rwatch", "awatch"};
  const auto kind = static_cast<size_t>(triggers_.watches[event.watch].kind);
  return {.tile = event.tile, .reason = fmt::format("{}:{:x};", names[kind], event.address)};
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
