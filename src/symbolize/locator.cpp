#include "symbolize/locator.h"

#include <algorithm>
#include <tuple>

namespace limn::symbolize {
namespace {

using dwarf::CodeUnit;
using UnitRange = dwarf::UnitIndex::Index::Item;

constexpr uint64_t far_away = ~uint64_t{0};

// A function's first row is at its name or at its opening brace, so its own sequence is the one
// that opens soonest after its definition.
uint64_t lines_after_definition(const CodeUnit& unit, dwarf::EntryRef function,
                                const Sequence& sequence) {
  const dwarf::EntryNames names = dwarf::read_names(function);
  const dwarf::SourcePosition& opening = sequence.value.opening;
  const bool shares_files = names.file_unit == function.unit;
  if (opening.line < names.line || (shares_files && unit.lines().file(names.file).path !=
                                                        unit.lines().file(opening.file).path)) {
    return far_away;
  }
  return opening.line - names.line;
}

// Units are tried in the order in which the linker met them, those that start at 0 last.
auto order_of(const UnitRange& unit) {
  return std::pair(unit.range.begin == 0, unit.value->offset());
}

}  // namespace

Location Locator::locate(Address address, Address& limit) const {
  const Location quick = search(units_->quick(), address, limit);
  if (quick.function != nullptr ||
      (quick.sequence != nullptr && quick.sequence->range.begin != 0)) {
    return quick;
  }
  const Location thorough = search(units_->complete(), address, limit);
  return thorough.unit != nullptr ? thorough : quick;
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

Locator::Verdict Locator::ask_symbols(const FunctionRange& function) const {
  const object::SymbolTable& table = symbols_->table();
  const FunctionName* name = names_->of_entry(function.value->entry());
  for (const Symbols::Entry& symbol : table.starting_at(function.range.begin)) {
    // A weak function that was overridden and discarded has the name, but seldom the size.
    const bool has_other_size =
        function.range.begin == 0 && symbol.has_size && symbol.range != function.range;
    if (name != nullptr && is_symbol_of(symbol.name, *name) && !has_other_size) {
      return Verdict::confirmed;
    }
  }
  return table.find(function.range.begin) != nullptr ? Verdict::refuted : Verdict::unknown;
}

bool Locator::covers_other_unit(const CodeUnit& unit, Range range) const {
  for (const UnitRange& other : units_->complete().items()) {
    if (other.range.begin >= range.end) {
      break;
    }
    if (other.range.begin > range.begin && other.value != &unit) {
      return true;
    }
  }
  return false;
}

bool Locator::is_live(const CodeUnit& unit, const FunctionRange& function) const {
  const Verdict verdict = ask_symbols(function);
  if (verdict != Verdict::unknown) {
    return verdict == Verdict::confirmed;
  }
  // No symbol knows the address. Live code at least has no other code inside it.
  const auto starts_inside = [&](const FunctionRange& other) {
    return other.range.begin > function.range.begin && other.range.begin < function.range.end;
  };
  return function.range.begin != 0 ||
         (!covers_other_unit(unit, function.range) &&
          std::ranges::none_of(unit.functions().items(), starts_inside));
}

// `is_suspect` says that the unit's own range starts at 0. gold then puts each discarded function
// at its offset within the discarded section, so those that start later are in doubt too.
const FunctionRange* Locator::choose_function(const CodeUnit& unit, bool is_suspect,
                                              Address address, Address& limit) const {
  const auto rank = [&](const FunctionRange& each) {
    return std::tuple(ask_symbols(each), each.range.begin, each.range.end,
                      ~each.value->entry().offset);
  };
  const FunctionRange* best = nullptr;
  const Address next_change = unit.functions().visit(address, [&](const FunctionRange& each) {
    if ((is_suspect || each.range.begin == 0) && !is_live(unit, each)) {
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

const Sequence* Locator::live_sequence_at_zero(const CodeUnit& unit) const {
  const Sequence* best = nullptr;
  unit.lines().sequences().visit(
      0, [&](const Sequence& each) { best = better_sequence(unit, best, &each); });
  if (best == nullptr || function_at(unit, 0) != nullptr) {
    return best;
  }
  // With no live function at 0, the sequence can only be assembly, which need not describe any.
  const auto functions = unit.functions().items();
  const bool has_dead_function = !functions.empty() && functions.front().range.begin == 0;
  const Symbols::Entry* symbol = symbols_->table().find(0);
  const bool contradicts_symbol =
      symbol != nullptr && symbol->has_size &&
      (symbol->kind == object::SymbolKind::data || symbol->range.end > best->range.end);
  const bool is_dead =
      has_dead_function || contradicts_symbol || covers_other_unit(unit, best->range);
  return is_dead ? nullptr : best;
}

const Sequence* Locator::choose_sequence(const CodeUnit& unit, Address address,
                                         Address& limit) const {
  const Sequence* best = nullptr;
  const Address next_change = unit.lines().sequences().visit(address, [&](const Sequence& each) {
    if (each.range.begin != 0 || &each == live_sequence_at_zero(unit)) {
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
