#include "symbolize/claims.h"

namespace limn::symbolize {

Verdict ask_symbols(const Symbols& symbols, const FunctionNames& names,
                    const FunctionRange& function) {
  const FunctionName* name = names.of_entry(function.value->entry());
  for (const Symbols::Entry& symbol : symbols.table().starting_at(function.range.begin)) {
    // A weak function that was overridden and discarded has the name, but seldom the size.
    const bool has_other_size =
        function.range.begin == 0 && symbol.has_size && symbol.range != function.range;
    if (name != nullptr && is_symbol_of(symbol.name, *name) && !has_other_size) {
      return Verdict::confirmed;
    }
  }
  return symbols.table().find(function.range.begin) != nullptr ? Verdict::refuted
                                                               : Verdict::unknown;
}

uint64_t lines_after_definition(const dwarf::CodeUnit& unit, dwarf::EntryRef function,
                                const Sequence& sequence) {
  const dwarf::EntryNames names = dwarf::read_names(function);
  const dwarf::SourcePosition& opening = sequence.value.opening;
  const dwarf::LineTable& lines = unit.lines();
  const bool is_in_other_file = names.file_unit == function.unit &&
                                lines.file(names.file).path != lines.file(opening.file).path;
  if (names.line == 0 || opening.line < names.line || is_in_other_file) {
    return far_away;
  }
  return opening.line - names.line;
}

bool open_alike(const Location& first, const Location& second) {
  const auto place_of = [](const Location& location) {
    const dwarf::SourcePosition& opening = location.sequence->value.opening;
    return std::pair(opening.line, location.unit->lines().file(opening.file).path);
  };
  return place_of(first) == place_of(second);
}

}  // namespace limn::symbolize
