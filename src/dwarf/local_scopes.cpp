#include "dwarf/local_scopes.h"

#include <algorithm>

#include "dwarf/entry_reader.h"
#include "dwarf/ranges.h"

namespace limn::dwarf {
namespace {

bool covers(EntryReader& block, Address pc) {
  const Unit& unit = *block.entry().unit;
  CodeAttributes code;
  block.read([&](Attribute name, const Value& value) { code.take(name, value); });
  ScratchList<Range> ranges(unit.file().arena());
  read_ranges(unit, code, ranges);
  return std::ranges::any_of(ranges, [&](const Range& range) { return range.contains(pc); });
}

}  // namespace

// A block may have no ranges, or ones that those within it stray from. So this looks for the
// innermost scope that holds `pc`, and takes all that are around it.
void find_local_scopes(EntryRef function, EntryRef callee, Address pc,
                       ArenaList<EntryRef>& scopes) {
  ScratchList<EntryRef> open(scopes.arena());
  open.push_back(function);
  scopes.clear();
  scopes.push_back(function);
  EntryReader reader(function);
  bool more = reader.next() && reader.next();
  while (more) {
    open.truncate(reader.depth());
    const bool is_block = reader.tag() == Tag::lexical_block;
    if (is_block) {
      open.push_back(reader.entry());
    }
    const bool is_callee = reader.entry() == callee;
    if (is_callee || (is_block && open.size() > scopes.size() && covers(reader, pc))) {
      scopes.clear();
      scopes.append(open.items());
    }
    more = !is_callee && (is_block ? reader.next() : reader.next_sibling());
  }
}

}  // namespace limn::dwarf
