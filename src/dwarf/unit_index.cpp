#include "dwarf/unit_index.h"

#include <algorithm>

#include "dwarf/limits.h"
#include "dwarf/ranges.h"
#include "object/elf.h"

namespace limn::dwarf {

UnitIndex::UnitIndex(const File& file, std::string_view program_path, std::string_view package_path)
    : file_(&file), split_units_(file, program_path, package_path), by_offset_(file.arena()) {}

const CodeUnit* UnitIndex::code_unit(SectionId section, uint64_t offset) const {
  const uint64_t key = (offset * 2) + (section == SectionId::line ? 1 : 0);
  return by_offset_.get(
      key, [&] { return file_->arena().make<CodeUnit>(*file_, split_units_, section, offset); });
}

void UnitIndex::add(Range range, const CodeUnit* unit, ArenaList<Index::Item>& items) const {
  if (unit != nullptr && !range.empty() &&
      file_->object().code_section_at(range.begin) != nullptr) {
    items.push_back({.range = range, .value = unit});
  }
}

// A set that makes no sense is passed over in silence, since the other index covers for it.
void UnitIndex::read_address_set(Cursor& section, ArenaList<Index::Item>& items) const {
  const uint64_t start = section.offset();
  const InitialLength length = read_initial_length(section);
  Cursor set = section.take(length.length);
  const uint16_t version = set.u16();
  const uint64_t unit_offset = set.sized(length.offset_size);
  const uint64_t address_size = set.u8();
  const uint8_t selector_size = set.u8();
  if (version != 2 || address_size == 0 || selector_size != 0 ||
      unit_offset >= file_->section(SectionId::info).size()) {
    return;
  }
  const uint64_t header_size = set.offset() - start;
  set.skip(align_up(header_size, 2 * address_size) - header_size);
  const CodeUnit* unit = code_unit(SectionId::info, unit_offset);
  // Two zeros should end the set, but discarded code can look the same.
  while (!set.at_end()) {
    const Address begin = set.sized(address_size);
    add({.begin = begin, .end = begin + set.sized(address_size)}, unit, items);
  }
}

UnitIndex::Index UnitIndex::read_address_table() const {
  ScratchList<Index::Item> items(file_->arena());
  Cursor section = file_->read(SectionId::aranges, 0);
  while (!section.at_end()) {
    read_address_set(section, items);
  }
  return Index(items);
}

// A cubin may link code built with `-G`, which has units, and with `-lineinfo`, which has none.
void UnitIndex::list_line_tables(ArenaList<const CodeUnit*>& units) const {
  ScratchList<uint64_t> claimed(file_->arena());
  for (const CodeUnit* code : units) {
    if (const Unit* unit = code->unit()) {
      claimed.push_back(unit->line_table_offset().value_or(~uint64_t{0}));
    }
  }
  std::ranges::sort(claimed);
  Cursor cursor = file_->read(SectionId::line, 0);
  while (!cursor.at_end()) {
    const uint64_t offset = cursor.offset();
    const uint64_t length = read_initial_length(cursor).length;
    cursor.skip(length);
    if (length == 0 || std::ranges::binary_search(claimed, offset)) {
      continue;
    }
    if (const CodeUnit* table = code_unit(SectionId::line, offset)) {
      units.push_back(table);
    }
  }
}

std::span<const CodeUnit* const> UnitIndex::list_units() const {
  ScratchList<const CodeUnit*> units(file_->arena());
  for (size_t index = 0; const UnitList::Slot* slot = file_->units().at(index); ++index) {
    if (const CodeUnit* unit = code_unit_of(slot->header())) {
      units.push_back(unit);
    }
  }
  if (units.empty() || file_->object().machine == object::elf::machine::cuda) {
    list_line_tables(units);
  }
  return units.keep();
}

UnitIndex::Index UnitIndex::ask_every_unit() const {
  ScratchList<Index::Item> items(file_->arena());
  ScratchList<Range> ranges(file_->arena());
  for (const CodeUnit* code : units()) {
    ranges.clear();
    const Unit* unit = code->unit();
    if (unit != nullptr && unit->tag() == Tag::partial_unit) {
      continue;
    }
    if (unit != nullptr) {
      read_ranges(*unit, unit->code(), ranges);
    }
    // DWARF 2 cannot list a unit's ranges, and nvcc does not. Its line table covers the same code.
    if (ranges.empty()) {
      for (const LineTable::Sequences::Item& sequence : code->lines().sequences().items()) {
        ranges.push_back(sequence.range);
      }
    }
    for (const Range& range : ranges) {
      add(range, code, items);
    }
    if (items.size() > max_ranges * uint64_t{4}) {
      file_->warn(SectionId::info, code->offset(),
                  Failure::of("the units have more than ", max_ranges * 4, " address ranges"));
      break;
    }
  }
  return Index(items);
}

}  // namespace limn::dwarf
