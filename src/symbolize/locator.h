#pragma once

#include "dwarf/unit_index.h"
#include "symbolize/symbols.h"

namespace limn::symbolize {

using Sequence = dwarf::LineTable::Sequences::Item;
using FunctionRange = dwarf::FunctionTable::Item;

// The debug info that describes an address. Any part may be missing.
struct Location {
  const dwarf::CodeUnit* unit = nullptr;
  const FunctionRange* function = nullptr;
  const Sequence* sequence = nullptr;
};

// Chooses among the units, functions and line sequences that claim an address.
//
// Linkers do not rewrite DWARF, so false claims are common:
// - Discarded code is said to be at address 0, and reaches from there over whatever is live. Where
//   0 is not code such claims never get this far, but firmware often starts there. Then the symbol
//   table, which lists only live code, decides.
// - Folded functions all claim the one copy that was kept. Any of them is a right answer, as long
//   as the name and the lines come from the same one.
// - Each unit that has a copy of an inline function may claim the first unit's copy.
class Locator {
 public:
  Locator(const dwarf::UnitIndex& units, const Symbols& symbols, const FunctionNames& names)
      : units_(&units), symbols_(&symbols), names_(&names) {}

  // `limit` is lowered to where the answer may change.
  Location locate(Address address, Address& limit) const;

  // Among the sequences that hold `address`, the one that opens at the definition of `function`.
  static const Sequence* sequence_of(const dwarf::CodeUnit& unit, dwarf::EntryRef function,
                                     Address address);

 private:
  enum class Verdict : uint8_t { refuted, unknown, confirmed };

  Location search(const dwarf::UnitIndex::Index& index, Address address, Address& limit) const;
  const FunctionRange* choose_function(const dwarf::CodeUnit& unit, bool is_suspect,
                                       Address address, Address& limit) const;
  const Sequence* choose_sequence(const dwarf::CodeUnit& unit, Address address,
                                  Address& limit) const;
  const Sequence* live_sequence_at_zero(const dwarf::CodeUnit& unit) const;
  const Sequence* better_sequence(const dwarf::CodeUnit& unit, const Sequence* first,
                                  const Sequence* second) const;
  const FunctionRange* function_at(const dwarf::CodeUnit& unit, Address address) const;
  Verdict ask_symbols(const FunctionRange& function) const;
  bool is_live(const dwarf::CodeUnit& unit, const FunctionRange& function) const;
  bool covers_other_unit(const dwarf::CodeUnit& unit, Range range) const;

  const dwarf::UnitIndex* units_;
  const Symbols* symbols_;
  const FunctionNames* names_;
};

}  // namespace limn::symbolize
