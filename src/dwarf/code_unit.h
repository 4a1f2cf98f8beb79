#pragma once

#include <optional>

#include "dwarf/function_table.h"
#include "dwarf/line_table.h"
#include "dwarf/split_units.h"

namespace limn::dwarf {

// A unit as the source of answers about code. Its tables are built on first use.
class CodeUnit {
 public:
  // `section` is `line` for a line table that no unit refers to, as `nvcc -lineinfo` writes.
  CodeUnit(const File& file, const SplitUnits& split_units, SectionId section, uint64_t offset)
      : file_(&file), split_units_(&split_units), section_(section), offset_(offset) {}

  uint64_t offset() const { return offset_; }

  // The unit in the program, which may be a skeleton. Null if there is none, or it is damaged.
  const Unit* unit() const;

  // The unit that has the entries: the split unit, if there is one and it can be found.
  const Unit* full_unit() const;

  const LineTable& lines() const;
  const FunctionTable& functions() const;

 private:
  const File* file_;
  const SplitUnits* split_units_;
  SectionId section_;
  uint64_t offset_;
  Lazy<const Unit*> unit_;
  Lazy<const Unit*> full_unit_;
  Lazy<LineTable> lines_;
  Lazy<FunctionTable> functions_;
};

}  // namespace limn::dwarf
