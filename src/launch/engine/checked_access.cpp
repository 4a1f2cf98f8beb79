#include "launch/engine/checked_access.h"

#include <fmt/format.h>

#include <algorithm>

namespace limn::engine {
namespace {

// They are in the order of `AccessKind`.
constexpr std::array<std::string_view, 3> verbs = {"reads", "writes", "atomically changes"};

std::string_view verb_for(AccessKind kind) {
  return verbs[static_cast<size_t>(kind)];
}

}  // namespace

CheckedAccess::CheckedAccess(Frame& frame, const Lanes& lanes, AccessKind kind)
    : frame_(frame), lanes_(lanes), kind_(kind) {
  for (LaneRun& run : lanes_.runs) {
    check_bounds(run);
    const Address address = frame.job().tensors.address_of(run.pointer);
    run.bytes = {.begin = address, .end = address + (run.count * lanes_.size)};
  }
}

void CheckedAccess::check_bounds(const LaneRun& run) const {
  const Tensors& tensors = frame_.job().tensors;
  const bool is_strict = frame_.job().checks.bounds;
  if (!tensors.holds(run.pointer, run.count * lanes_.size, is_strict)) {
    for (uint64_t index = 0; index < run.count; ++index) {
      if (const Pointer each = run.pointer + (index * lanes_.size);
          !tensors.holds(each, lanes_.size, is_strict)) {
        const Mark mark = lanes_.marks != nullptr ? lanes_.marks[run.lane + index] : 0;
        throw frame_.make_finding(
            "bounds", lanes_.shape, run.lane + index,
            fmt::format("{} {}", verb_for(kind_), tensors.describe_stray(each)), cause_of(mark));
      }
    }
  }
  if (kind_ != AccessKind::read && tensors[tensor_of(run.pointer)].is_read_only) {
    throw frame_.make_finding(
        "bounds", lanes_.shape, run.lane,
        fmt::format("writes {}, which is read-only", tensors.describe_element(run.pointer)));
  }
}

void CheckedAccess::check_races(const std::byte* values) const {
  const Worker& worker = frame_.worker();
  if (worker.races != nullptr) {
    worker.races->begin(frame_.site(), kind_);
  }
  for (const LaneRun& run : lanes_.runs) {
    if (!worker.may_change[tensor_of(run.pointer)]) {
      continue;
    }
    if (worker.log != nullptr && frame_.job().checks.races) {
      worker.log->note(frame_.program(), run.bytes, kind_ != AccessKind::read);
    } else if (worker.races != nullptr) {
      const std::byte* own = values != nullptr ? values + (run.lane * lanes_.size) : nullptr;
      if (const auto race = worker.races->touch(run.bytes, own)) {
        refuse_race(run, *race);
      }
    }
  }
}

void CheckedAccess::refuse_race(const LaneRun& run, const RaceDetector::Race& race) const {
  const uint64_t index = (race.address - run.bytes.begin) / lanes_.size;
  const std::string element =
      frame_.job().tensors.describe_element(run.pointer + (index * lanes_.size));
  const Finding::Cause cause{
      .site = race.earlier.site,
      .program = race.earlier.program,
      .text = fmt::format("{} it here, and no atomic orders the two", verb_for(race.earlier.kind))};
  throw frame_.make_finding("races", lanes_.shape, run.lane + index,
                            fmt::format("{} {} in a race", verb_for(kind_), element), cause);
}

void CheckedAccess::check_stored(const Mark* marks) const {
  const MarkedLanes value{.shape = lanes_.shape, .marks = marks};
  if (const std::optional<uint64_t> lane = frame_.check_use(value, lanes_.mask, "stores")) {
    const LaneRun& run = *(std::ranges::upper_bound(lanes_.runs, *lane, {}, &LaneRun::lane) - 1);
    if (frame_.worker().may_change[tensor_of(run.pointer)]) {
      frame_.warn_of_store(value, *lane, run.pointer + ((*lane - run.lane) * lanes_.size));
    }
  }
}

void CheckedAccess::synchronise(bool acquires, bool releases, bool has_changed) const {
  std::vector<Range> ranges;
  std::ranges::transform(lanes_.runs, std::back_inserter(ranges), &LaneRun::bytes);
  frame_.synchronise(ranges, acquires, releases, has_changed);
}

}  // namespace limn::engine
