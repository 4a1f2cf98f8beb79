#include "symbolize/locator.h"

#include <algorithm>
#include <tuple>

#include "symbolize/address_zero.h"

namespace limn::symbolize {
namespace {

using dwarf::CodeUnit;
using UnitRange = dwarf::UnitIndex::Index::Item;

// Units are tried in the order in which the linker met them, those that start at 0 last.
auto order_of(const UnitRange& unit) {
  return std::pair(unit.range.begin == 0, unit.value->offset());
}

}  // namespace

Location Locator::locate(Address address, Address& limit) const {
  const Location quick = search(units_->quick(), address, limit);
  return quick.unit != nullptr ? quick : search(units_->complete(), address, limit);
}

// The first unit nearly always answers, so they are picked one at a time and never sorted.
Location Locator::search(const dwarf::UnitIndex::Index& index, Address address,
                         Address& limit) const {
  Location lines_only;
  const UnitRange* tried = nullptr;
  while (true) {
    const UnitRange* next = nullptr;
    const Address next_change = index.visit(address, [&](const UnitRange& each) {
      if ((tried == nullptr || order_of(each) > order_of(*tried)) &&
          (next == nullptr || order_of(each) < order_of(*next))) {
        next = &each;
      }
    });
    limit = std::min(limit, next_change);
    if (next == nullptr) {
      return lines_only;
    }
    tried = next;
    const CodeUnit& unit = *next->value;
    const Location found{.unit = &unit,
                         .function = choose_function(unit, next->range.begin == 0, address, limit),
                         .sequence = choose_sequence(unit, address, limit)};
    // Lines alone will do: thunks and assembly have no entries, and a later unit's are for its own
    // copy.
    if (found.function != nullptr || (found.sequence != nullptr && next->range.begin != 0)) {
      return found;
    }
    if (found.sequence != nullptr && lines_only.unit == nullptr) {
      lines_only = found;
    }
  }
}

const Location& Locator::live_at_zero() const {
  return live_at_zero_.get([&] { return find_live_at_zero(*units_, *symbols_, *names_); });
}

size_t Locator::count_functions(Address address) const {
  size_t count = 0;
  Address limit = 0;
  if (const CodeUnit* unit = address != 0 ? locate(address, limit).unit : nullptr) {
    unit->functions().visit(
        address, [&](const FunctionRange& each) { count += each.range.begin == address ? 1 : 0; });
  }
  return count;
}

bool Locator::has_rival_sequences(const Location& location, Address address) const {
  bool has_rival = false;
  for (const CodeUnit* unit : units_->units()) {
    unit->lines().sequences().visit(address, [&](const Sequence& each) {
      has_rival = has_rival || (each.range == location.sequence->range && each.range.begin != 0 &&
                                !open_alike(location, {.unit = unit, .sequence = &each}));
    });
  }
  return has_rival;
}

// `is_suspect` says that the unit's own range starts at 0. gold then puts each discarded function
// at its offset within the discarded section, so those that start later are in doubt too.
const FunctionRange* Locator::choose_function(const CodeUnit& unit, bool is_suspect,
                                              Address address, Address& limit) const {
  const auto rank = [&](const FunctionRange& each) {
    return std::tuple(ask_symbols(*symbols_, *names_, each), each.range.begin, each.range.end,
                      ~each.value->entry().offset);
  };
  const FunctionRange* best = nullptr;
  const Address next_change = unit.functions().visit(address, [&](const FunctionRange& each) {
    const bool is_dead =
        each.range.begin == 0
            ? &each != live_at_zero().function
            : is_suspect && ask_symbols(*symbols_, *names_, each) == Verdict::refuted;
    if (is_dead) {
      return;
    }
    if (best == nullptr || rank(each) > rank(*best)) {
      best = &each;
    }
  });
  limit = std::min(limit, next_change);
  return best;
}

const FunctionRange* Locator::function_at(const CodeUnit& unit, Address address) const {
  Address limit = 0;
  return choose_function(unit, false, address, limit);
}

// A true sequence starts where a live function starts, and opens at that function's definition.
const Sequence* Locator::better_sequence(const CodeUnit& unit, const Sequence* first,
                                         const Sequence* second) const {
  const auto rank = [&](const Sequence& each) {
    const FunctionRange* opener = function_at(unit, each.range.begin);
    const FunctionRange* closer = function_at(unit, each.range.end - 1);
    const bool starts_well = opener != nullptr && opener->range.begin == each.range.begin;
    const bool ends_well = closer != nullptr && closer->range.end == each.range.end;
    const uint64_t distance =
        starts_well ? lines_after_definition(unit, opener->value->entry(), each) : far_away;
    return std::tuple(starts_well, each.range.begin != 0, ends_well, ~distance,
                      ~each.value.first_row);
  };
  return first == nullptr || rank(*second) > rank(*first) ? second : first;
}

const Sequence* Locator::choose_sequence(const CodeUnit& unit, Address address,
                                         Address& limit) const {
  const Sequence* best = nullptr;
  const Address next_change = unit.lines().sequences().visit(address, [&](const Sequence& each) {
    if (each.range.begin != 0 || &each == live_at_zero().sequence) {
      best = better_sequence(unit, best, &each);
    }
  });
  limit = std::min(limit, next_change);
  return best;
}

const Sequence* Locator::sequence_of(const CodeUnit& unit, dwarf::EntryRef function,
                                     Address address) {
  const Sequence* best = nullptr;
  uint64_t least = far_away;
  unit.lines().sequences().visit(address, [&](const Sequence& each) {
    const uint64_t distance = lines_after_definition(unit, function, each);
    if (each.range.begin != 0 && distance < least) {
      best = &each;
      least = distance;
    }
  });
  return best;
}

}  // namespace limn::symbolize
