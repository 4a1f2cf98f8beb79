#include "dwarf/function_table.h"

#include "dwarf/entry_reader.h"
#include "dwarf/ranges.h"

namespace limn::dwarf {

FunctionTable read_functions(const Unit& unit) {
  Arena& arena = unit.file().arena();
  const object::ObjectFile& program = unit.home().file().object();
  ScratchList<FunctionTable::Item> items(arena);
  ScratchList<Range> ranges(arena);
  uint64_t range_count = 0;
  EntryReader reader(unit.root());
  while (reader.next()) {
    if (reader.tag() != Tag::subprogram || !reader.has_code()) {
      continue;
    }
    CodeAttributes code;
    reader.read([&](Attribute name, const Value& value) { code.take(name, value); });
    read_ranges(unit, code, ranges);
    range_count += ranges.size();
    if (range_count > max_ranges) {
      unit.warn(reader.entry().offset,
                Failure::of("the unit's functions have more than ", max_ranges, " address ranges"));
      break;
    }
    const Function* function = nullptr;
    for (const Range& range : ranges) {
      if (program.code_section_at(range.begin) == nullptr) {
        continue;
      }
      if (function == nullptr) {
        function = arena.make<Function>(reader.entry(), range.begin);
      }
      if (function != nullptr) {
        items.push_back({.range = range, .value = function});
      }
    }
  }
  return FunctionTable(items);
}

}  // namespace limn::dwarf
