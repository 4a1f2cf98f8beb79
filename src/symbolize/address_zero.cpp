#include "symbolize/address_zero.h"

#include <algorithm>
#include <tuple>

#include "dwarf/entry.h"

namespace limn::symbolize {
namespace {

using dwarf::CodeUnit;

// The items of an index that start at 0.
template <typename Index>
auto at_zero(const Index& index) {
  const auto items = index.items();
  const auto end =
      std::ranges::partition_point(items, [](const auto& each) { return each.range.begin == 0; });
  return items.first(end - items.begin());
}

template <typename Index>
Address first_start_above_zero(const Index& index) {
  const size_t count = at_zero(index).size();
  return count < index.items().size() ? index.items()[count].range.begin : ~Address{0};
}

// Keeps the claim with the highest rank, and notes whether a different one is as good.
template <typename Rank>
class Contest {
 public:
  template <typename AreAlike>
  void enter(const Location& claim, const Rank& rank, AreAlike&& are_alike) {
    if (best_.unit == nullptr || rank > rank_) {
      best_ = claim;
      rank_ = rank;
      is_tied_ = false;
    } else if (rank == rank_ && !are_alike(best_, claim)) {
      is_tied_ = true;
    }
  }

  bool had_entrants() const { return best_.unit != nullptr; }
  Location winner() const { return is_tied_ ? Location() : best_; }

 private:
  Location best_;
  Rank rank_{};
  bool is_tied_ = false;
};

class Search {
 public:
  Search(const dwarf::UnitIndex& index, const Symbols& symbols, const FunctionNames& names)
      : index_(index), symbols_(symbols), names_(names), units_(index.file().arena()) {
    for (const auto& unit : at_zero(index.complete())) {
      units_.push_back(unit.value);
    }
    std::ranges::sort(units_, {}, &CodeUnit::offset);
    units_.truncate(units_.size() - std::ranges::unique(units_).size());
  }

  Location run() const {
    const Contest<FunctionRank> functions = find_function();
    if (!functions.had_entrants()) {
      return find_sequence_alone();
    }
    Location found = functions.winner();
    if (found.unit != nullptr) {
      found.sequence = find_sequence_of(*found.unit, *found.function);
    }
    return found;
  }

 private:
  using FunctionRank = std::pair<Verdict, Address>;

  // Live code has no other unit's code within it.
  Address room_for(const CodeUnit& unit) const {
    for (const auto& other : index_.complete().items().subspan(at_zero(index_.complete()).size())) {
      if (other.value != &unit) {
        return other.range.begin;
      }
    }
    return ~Address{0};
  }

  // Folded functions are each a right answer, and so are copies of one inline function. Two
  // definitions of one name are a weak function and its override, and nothing says which is which.
  static bool are_both_right(const Location& first, const Location& second) {
    const auto describe = [](const Location& location) {
      const dwarf::EntryNames names = dwarf::read_names(location.function->value->entry());
      const std::string_view file = location.unit->lines().file(names.file).path;
      return std::tuple(names.name, names.linkage_name, std::pair(file, names.line));
    };
    const auto [name, linkage_name, place] = describe(first);
    const auto [other_name, other_linkage_name, other_place] = describe(second);
    return name != other_name || linkage_name != other_linkage_name || place == other_place;
  }

  Contest<FunctionRank> find_function() const {
    Contest<FunctionRank> contest;
    for (const CodeUnit* unit : units_) {
      const Address room = std::min(room_for(*unit), first_start_above_zero(unit->functions()));
      for (const FunctionRange& function : at_zero(unit->functions())) {
        const Verdict verdict = ask_symbols(symbols_, names_, function);
        if (verdict == Verdict::confirmed ||
            (verdict == Verdict::unknown && function.range.end <= room)) {
          contest.enter({.unit = unit, .function = &function}, {verdict, function.range.end},
                        [&](const Location& first, const Location& second) {
                          return verdict == Verdict::confirmed && are_both_right(first, second);
                        });
        }
      }
    }
    return contest;
  }

  bool fits(const CodeUnit& unit, const Sequence& sequence) const {
    return sequence.range.end <=
           std::min(room_for(unit), first_start_above_zero(unit.lines().sequences()));
  }

  bool ends_with_a_symbol(const Sequence& sequence) const {
    const Symbols::Entry* last = symbols_.table().find(sequence.range.end - 1);
    return last != nullptr && last->range.end == sequence.range.end;
  }

  const Sequence* find_sequence_of(const CodeUnit& unit, const FunctionRange& function) const {
    Contest<std::tuple<uint64_t, bool, bool>> contest;
    for (const Sequence& sequence : at_zero(unit.lines().sequences())) {
      if (sequence.range.end >= function.range.end && fits(unit, sequence)) {
        contest.enter({.unit = &unit, .sequence = &sequence},
                      {~lines_after_definition(unit, function.value->entry(), sequence),
                       sequence.range == function.range, ends_with_a_symbol(sequence)},
                      open_alike);
      }
    }
    return contest.winner().sequence;
  }

  // No function at 0 is live, so the sequence of any is dead too. A compiler that records where
  // functions are defined describes them all; assemblers and `clang -g1` do neither.
  static bool is_of_dead_function(const CodeUnit& unit, const Sequence& sequence) {
    return std::ranges::any_of(at_zero(unit.functions()), [&](const FunctionRange& function) {
      return function.range == sequence.range ||
             dwarf::read_names(function.value->entry()).line != 0;
    });
  }

  // Clang's assembler describes each label, with its line.
  static uint64_t lines_after_label(const CodeUnit& unit, const Sequence& sequence,
                                    std::string_view label) {
    uint64_t distance = far_away;
    const dwarf::Unit* entries = unit.unit();
    if (entries != nullptr && entries->language() == dwarf::Language::assembly) {
      dwarf::for_each_child(entries->root(), [&](dwarf::EntryRef child, dwarf::Tag /*tag*/) {
        // It drops a leading underscore.
        const std::string_view name = dwarf::read_names(child).name;
        if (name == label || (label.starts_with('_') && name == label.substr(1))) {
          distance = lines_after_definition(unit, child, sequence);
        }
      });
    }
    return distance;
  }

  Location find_sequence_alone() const {
    const Symbols::Entry* symbol = symbols_.table().find(0);
    if (symbol != nullptr && symbol->kind == object::SymbolKind::data) {
      return {};
    }
    const Address least_end = symbol != nullptr && symbol->has_size ? symbol->range.end : 0;
    Contest<std::pair<uint64_t, bool>> contest;
    for (const CodeUnit* unit : units_) {
      for (const Sequence& sequence : at_zero(unit->lines().sequences())) {
        if (sequence.range.end >= least_end && fits(*unit, sequence) &&
            !is_of_dead_function(*unit, sequence)) {
          const uint64_t distance =
              symbol != nullptr ? lines_after_label(*unit, sequence, symbol->name) : far_away;
          contest.enter({.unit = unit, .sequence = &sequence},
                        {~distance, ends_with_a_symbol(sequence)}, open_alike);
        }
      }
    }
    return contest.winner();
  }

  const dwarf::UnitIndex& index_;
  const Symbols& symbols_;
  const FunctionNames& names_;
  ScratchList<const CodeUnit*> units_;
};

}  // namespace

Location find_live_at_zero(const dwarf::UnitIndex& units, const Symbols& symbols,
                           const FunctionNames& names) {
  return Search(units, symbols, names).run();
}

}  // namespace limn::symbolize
