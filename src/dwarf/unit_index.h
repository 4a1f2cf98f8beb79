#pragma once

#include <span>

#include "base/core/arena_map.h"
#include "base/core/range_index.h"
#include "dwarf/code_unit.h"

namespace limn::dwarf {

// Which units describe which code.
//
// `.debug_aranges` answers without a look at any unit, which saves most of the time when sections
// are compressed. But Clang leaves it out, and it may be stale or damaged, so a second index that
// asks each unit is built when the first has no answer.
class UnitIndex {
 public:
  using Index = RangeIndex<const CodeUnit*>;

  UnitIndex(const File& file, std::string_view program_path, std::string_view package_path);

  const File& file() const { return *file_; }

  const Index& quick() const {
    return quick_.get([&] { return read_address_table(); });
  }

  const Index& complete() const {
    return complete_.get([&] { return ask_every_unit(); });
  }

  // Those that can describe code or variables, in the file's order.
  std::span<const CodeUnit* const> units() const {
    return units_.get([&] { return list_units(); });
  }

  // Returns null for a unit of types. Unlike the above, it looks at no other unit.
  const CodeUnit* code_unit_of(const UnitHeader& header) const {
    return header.is_type_unit() ? nullptr : code_unit(header.section, header.offset);
  }

 private:
  const CodeUnit* code_unit(SectionId section, uint64_t offset) const;
  void add(Range range, const CodeUnit* unit, ArenaList<Index::Item>& items) const;
  void read_address_set(Cursor& section, ArenaList<Index::Item>& items) const;
  Index read_address_table() const;
  std::span<const CodeUnit* const> list_units() const;
  void list_line_tables(ArenaList<const CodeUnit*>& units) const;
  Index ask_every_unit() const;

  const File* file_;
  SplitUnits split_units_;
  mutable ArenaMap<const CodeUnit> by_offset_;
  Lazy<Index> quick_;
  Lazy<Index> complete_;
  Lazy<std::span<const CodeUnit* const>> units_;
};

}  // namespace limn::dwarf
