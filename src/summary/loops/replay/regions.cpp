#include "summary/loops/replay/regions.h"

#include <algorithm>

#include "summary/loops/replay/indexing.h"

namespace limn::summary::loops {
namespace {

bool is_whole(const Subscript& range) {
  return range.extent && range.first == 0 && range.last + 1 == *range.extent;
}

bool has_subscript(const Subscript& range, const Subscript& subscript, const Prover& prover) {
  return (prover.is_at_most(range.first, subscript.first) &&
          prover.is_at_most(subscript.last, range.last)) ||
         (is_whole(range) && range.extent == subscript.extent && !subscript.may_overflow &&
          stays_in_bounds(subscript, prover));
}

bool has_all_elements(const Step& region, const Step& element, const Prover& prover) {
  const auto has = [&](const Subscript& range, const Subscript& subscript) {
    return has_subscript(range, subscript, prover);
  };
  if (have_same_shape(region, element) &&
      std::ranges::equal(region.subscripts, element.subscripts, has)) {
    return true;
  }
  const std::optional<Subscript> range = flattened(region.subscripts);
  const std::optional<Subscript> position = flattened(element.subscripts);
  return (region.subscripts.size() > 1 || element.subscripts.size() > 1) &&
         have_same_size(region, element) && range && position && has(*range, *position);
}

// Returns the range that a subscript goes through, if that has no gaps.
std::optional<Subscript> widened(Subscript range, const LoopRun& loop, const Polynomial& last) {
  const Polynomial pace = range.first.coefficient_of(loop.counter);
  const Polynomial width = range.last - range.first + 1;
  const Polynomial first = range.first.with(loop.counter, 0);
  if (std::max({pace.birth(), width.birth(), first.birth()}) >= loop.start ||
      (pace != width && pace != 0 - width)) {
    return std::nullopt;
  }
  const bool goes_up = pace == width;
  range.first = range.first.with(loop.counter, goes_up ? 0 : last);
  range.last = range.last.with(loop.counter, goes_up ? last : 0);
  return range;
}

}  // namespace

bool stays_in_bounds(const Subscript& subscript, const Prover& prover) {
  if (!subscript.extent) {
    return !subscript.may_overflow;
  }
  if (subscript.may_overflow) {
    return prover.is_at_most(0, subscript.first) &&
           prover.is_at_most(subscript.last + 1, *subscript.extent);
  }
  const auto is_no_counter = [&](Symbol symbol) { return !prover.is_counter(symbol); };
  const auto least = prover.bound(subscript.first, Prover::Side::lower, is_no_counter);
  const auto most = prover.bound(subscript.last, Prover::Side::upper, is_no_counter);
  return !(least && prover.is_at_most(*least, -1)) &&
         !(most && prover.is_at_most(*subscript.extent, *most));
}

bool covers(const Path* region, const Path* path, const Prover& prover) {
  if (region->storage != path->storage) {
    return false;
  }
  const std::vector<const Path*> whole = region->chain();
  const std::vector<const Path*> part = path->chain();
  if (whole.size() > part.size()) {
    return false;
  }
  // A path that ends where another has subscripts stands for the first element alone.
  if (whole.size() < part.size() && part[whole.size()]->is(Step::Kind::element)) {
    return false;
  }
  for (size_t each = 1; each < whole.size(); ++each) {
    const Step& outer = *whole[each]->step;
    const Step& inner = *part[each]->step;
    const bool are_elements = outer.kind == Step::Kind::element && inner.kind == outer.kind;
    if (outer != inner && !(are_elements && has_all_elements(outer, inner, prover))) {
      return false;
    }
  }
  return true;
}

const Path* adjoined(Paths& paths, const Path* first, const Path* second) {
  if (first->parent != second->parent || !first->is(Step::Kind::element) ||
      !second->is(Step::Kind::element) || !have_same_shape(*first->step, *second->step)) {
    return nullptr;
  }
  Step step = *first->step;
  size_t count = 0;
  for (size_t each = 0; each < step.subscripts.size(); ++each) {
    Subscript& range = step.subscripts[each];
    const Subscript& next = second->step->subscripts[each];
    if (range.first == next.first && range.last == next.last) {
      continue;
    }
    // If either were empty by more than a little, the two together would claim too much.
    const auto is_filled = [](const Subscript& own) {
      return (own.last - own.first).constant().value_or(-1) >= 0;
    };
    if (++count > 1 || range.last + 1 != next.first || !is_filled(range) || !is_filled(next)) {
      return nullptr;
    }
    range.last = next.last;
    range.may_overflow = range.may_overflow || next.may_overflow;
  }
  return count == 1 ? paths.extend(first->parent, std::move(step)) : nullptr;
}

std::optional<SureWrite> over_all_iterations(History& history, const SureWrite& write,
                                             const LoopRun& loop, const Polynomial& last) {
  const auto varies = [&](const Polynomial& value) { return value.birth() >= loop.start; };
  if (write.region->root.birth >= loop.start || std::ranges::any_of(write.conditions, varies)) {
    return std::nullopt;
  }
  SureWrite all = write;
  if (write.region->birth < loop.start) {
    all.conditions.push_back(last);
    return all;
  }
  size_t count = 0;
  all.region = write.region->start;
  for (const Path* each : write.region->chain()) {
    Step step = *each->step;
    for (Subscript& range : step.subscripts) {
      if (!varies(range.first) && !varies(range.last)) {
        continue;
      }
      const std::optional<Subscript> wider = widened(range, loop, last);
      if (++count > 1 || !wider) {
        return std::nullopt;
      }
      range = *wider;
    }
    if (step.version >= loop.start) {
      return std::nullopt;
    }
    all.region = each->parent != nullptr ? history.paths.extend(all.region, std::move(step)) : each;
  }
  return all;
}

}  // namespace limn::summary::loops
