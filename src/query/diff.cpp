#include "query/diff.h"

#include <algorithm>
#include <set>

namespace limn::query {
namespace {

using trace::RegisterId;
using trace::RegisterValue;
using trace::Use;
using Kind = trace::Operand::Kind;

constexpr uint64_t longest_start = 1000;

// The steps before the first at `address`; nothing if there are more than `most`.
std::optional<uint64_t> distance_to(const Run& run, TileId tile, Address address, uint64_t most) {
  StepStream stream(run, tile);
  uint64_t count = 0;
  for (const Step* step = stream.next(); step != nullptr && count <= most;
       step = stream.next(), ++count) {
    if (step->site->address == address) {
      return count;
    }
  }
  return std::nullopt;
}

uint64_t steps_to_skip(const Run& run, const Run& other, TileId tile, const DiffOptions& options) {
  if (options.start) {
    return distance_to(run, tile, *options.start, UINT64_MAX).value_or(0);
  }
  StepStream stream(other, tile);
  const Step* first = stream.next();
  return first != nullptr ? distance_to(run, tile, first->site->address, longest_start).value_or(0)
                          : 0;
}

// Follows which registers and bytes of one trace have values that come from a counter.
class Taint {
 public:
  // Returns whether the step's results do.
  bool apply(const Step& step) {
    if (registers_.empty() && bytes_.empty() && !step.site->has(trace::Site::reads_counter)) {
      return false;
    }
    const bool is_tainted =
        step.site->has(trace::Site::reads_counter) ||
        std::ranges::any_of(step.uses, [&](const Use& use) { return is_tainted_input(use); });
    for (const Use& use : step.uses) {
      if (use.kind() == Kind::write) {
        mark(registers_, use.slot->name, is_tainted);
      }
      for (size_t i = 0; use.kind() == Kind::store && use.has_address && i < use.slot->size; ++i) {
        mark(bytes_, use.address + i, is_tainted);
      }
    }
    return is_tainted;
  }

 private:
  static void mark(std::set<uint64_t>& places, uint64_t place, bool is_tainted) {
    if (is_tainted) {
      places.insert(place);
    } else {
      places.erase(place);
    }
  }

  bool is_tainted_input(const Use& use) const {
    if (use.kind() == Kind::load && use.has_address) {
      const auto next = bytes_.lower_bound(use.address);
      return next != bytes_.end() && use.range().contains(*next);
    }
    return use.kind() == Kind::read && registers_.contains(use.slot->name);
  }

  std::set<uint64_t> registers_;
  std::set<uint64_t> bytes_;
};

// One of the two traces.
struct Walker {
  Walker(const Run& own, const Run& other, TileId tile) : run(own), stream(own, tile) {
    for (const trace::Register& each : own.catalog().registers()) {
      other_ids.push_back(other.catalog().find_register(each.name));
    }
  }

  // As the present step leaves it.
  RegisterValue value_after(RegisterId name) const {
    for (const Use& use : step->uses) {
      if (use.kind() == Kind::write && use.slot->name == name) {
        return {.bits = use.value, .size = use.has_value ? use.slot->size : uint8_t{0}};
      }
    }
    return stream.state().value_of(name);
  }

  const Run& run;
  StepStream stream;
  std::vector<std::optional<RegisterId>> other_ids;
  const Step* step = nullptr;
  Taint taint;
};

// The name of a register that `writer` writes and the other has differently; empty if none.
std::string_view compare_writes(const Walker& writer, const Walker& other, uint64_t& count) {
  for (const Use& use : writer.step->uses) {
    if (use.kind() != Kind::write || !use.has_value || !writer.other_ids[use.slot->name]) {
      continue;
    }
    const RegisterValue value = other.value_after(*writer.other_ids[use.slot->name]);
    count += value.size != 0 ? 1 : 0;
    if (trace::low_bytes(value.bits ^ use.value, std::min(value.size, use.slot->size)) != 0) {
      return writer.run.catalog().registers()[use.slot->name].name;
    }
  }
  return "";
}

// Logs may split a wide store differently, so it is compared byte by byte.
bool have_same_stores(const Step& first, const Step& second) {
  const auto is_store = [](const Use& use) { return use.kind() == Kind::store && use.has_address; };
  bool has_pair = false;
  bool has_overlap = false;
  for (const Use& left : first.uses) {
    for (const Use& right : is_store(left) ? second.uses : std::span<const Use>()) {
      has_pair = has_pair || is_store(right);
      const Address end = is_store(right) ? std::min(left.range().end, right.range().end) : 0;
      for (Address at = std::max(left.address, right.address); at < end; ++at) {
        has_overlap = true;
        const uint64_t change =
            left.value >> (8 * (at - left.address)) ^ right.value >> (8 * (at - right.address));
        if (left.has_value && right.has_value && trace::low_bytes(change, 1) != 0) {
          return false;
        }
      }
    }
  }
  return has_overlap || !has_pair;
}

void compare_steps(Walker& first, Walker& second, const DiffOptions& options, TileDiff& diff) {
  if (first.step == nullptr || second.step == nullptr) {
    diff.kind = TileDiff::Kind::length;
    return;
  }
  if (first.step->site->address != second.step->site->address) {
    diff.kind = TileDiff::Kind::address;
    return;
  }
  if (options.ignores_counters) {
    const std::array is_tainted = {first.taint.apply(*first.step),
                                   second.taint.apply(*second.step)};
    if (is_tainted[0] || is_tainted[1]) {
      return;
    }
  }
  uint64_t counted_twice = 0;
  std::string_view what = compare_writes(first, second, diff.compared_values);
  what = what.empty() ? compare_writes(second, first, counted_twice) : what;
  what = what.empty() && !have_same_stores(*first.step, *second.step) ? "the store" : what;
  if (!what.empty()) {
    diff.kind = TileDiff::Kind::value;
    diff.what = what;
  }
}

}  // namespace

TileDiff compare_tile(const Run& first, const Run& second, TileId tile,
                      const DiffOptions& options) {
  TileDiff diff{.tile = tile};
  std::array<Walker, 2> walkers = {Walker(first, second, tile), Walker(second, first, tile)};
  diff.sides[0].skipped = steps_to_skip(first, second, tile, options);
  if (options.start || diff.sides[0].skipped == 0) {
    diff.sides[1].skipped = steps_to_skip(second, first, tile, options);
  }
  for (size_t side = 0; side < walkers.size(); ++side) {
    for (uint64_t count = 0; count < diff.sides[side].skipped; ++count) {
      walkers[side].stream.next();
    }
  }
  for (; diff.kind == TileDiff::Kind::none;
       diff.equal += diff.kind == TileDiff::Kind::none ? 1 : 0) {
    for (Walker& walker : walkers) {
      walker.step = walker.stream.next();
    }
    if (walkers[0].step == nullptr && walkers[1].step == nullptr) {
      return diff;
    }
    compare_steps(walkers[0], walkers[1], options, diff);
  }
  for (size_t side = 0; side < walkers.size(); ++side) {
    if (const Step* step = walkers[side].step) {
      diff.sides[side].step.emplace(tile, *step);
      diff.sides[side].stack = stack_of(*step, walkers[side].stream.state().calls());
    }
  }
  return diff;
}

}  // namespace limn::query
