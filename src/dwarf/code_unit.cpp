#include "dwarf/code_unit.h"

namespace limn::dwarf {

const Unit* CodeUnit::unit() const {
  return unit_.get([&]() -> const Unit* {
    const UnitList::Slot* slot =
        section_ == SectionId::info ? file_->units().containing(offset_) : nullptr;
    return slot != nullptr && slot->header().offset == offset_ ? slot->open() : nullptr;
  });
}

const Unit* CodeUnit::full_unit() const {
  return full_unit_.get([&] {
    const Unit* home = unit();
    const Unit* split =
        home != nullptr && home->is_skeleton() ? split_units_->find(*home) : nullptr;
    return split != nullptr ? split : home;
  });
}

const LineTable& CodeUnit::lines() const {
  return lines_.get([&] {
    if (section_ == SectionId::line) {
      return LineTable(*file_, nullptr, offset_);
    }
    const Unit* home = unit();
    const std::optional<uint64_t> offset =
        home != nullptr ? home->line_table_offset() : std::nullopt;
    return offset ? LineTable(*file_, home, *offset) : LineTable();
  });
}

const FunctionTable& CodeUnit::functions() const {
  return functions_.get([&] {
    const Unit* entries = full_unit();
    return entries != nullptr ? read_functions(*entries) : FunctionTable();
  });
}

}  // namespace limn::dwarf
