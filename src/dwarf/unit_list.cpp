#include "dwarf/unit_list.h"

#include <algorithm>

#include "dwarf/file.h"
#include "dwarf/unit.h"

namespace limn::dwarf {
namespace {

// Some linkers align each object's share of the section with zeros.
bool is_padding(const Section& section, uint64_t begin, uint64_t end) {
  const Bytes bytes = section.through(end);
  return bytes.size() >= end && std::ranges::all_of(bytes.subspan(begin, end - begin),
                                                    [](uint8_t byte) { return byte == 0; });
}

}  // namespace

const Unit* UnitList::Slot::open() const {
  return unit_.get([&]() -> const Unit* {
    const Expected<const Unit*> unit = Unit::open(*file_, header_);
    if (!unit) {
      file_->warn(header_.section, header_.offset, unit.error());
      return nullptr;
    }
    return *unit;
  });
}

UnitList::UnitList(const File& file, SectionId id, Arena& arena)
    : file_(&file), id_(id), slots_(arena) {}

// A wrong length shows only in what follows it, so the next header is read ahead. If that is no
// header, either it or this length is damaged; in both cases the next sound header is searched for
// from here. Returns where the next unit starts.
uint64_t UnitList::check_end(UnitHeader& header) const {
  const Sections& sections = file_->sections();
  if (header.end == sections[id_].size() ||
      read_unit_header(sections, id_, file_->order(), header.end).has_value()) {
    return header.end;
  }
  const uint64_t next = find_unit_header(sections, id_, file_->order(), header.first_entry);
  if (next < header.end) {
    file_->warn(id_, header.offset, Failure::of("the unit's length runs into the next unit"));
    header.end = next;
  }
  return header.end;
}

void UnitList::find_next() const {
  const Sections& sections = file_->sections();
  const uint64_t offset = next_offset_;
  Expected<UnitHeader> header = read_unit_header(sections, id_, file_->order(), offset);
  if (!header) {
    next_offset_ = find_unit_header(sections, id_, file_->order(), offset + 1);
    if (!is_padding(sections[id_], offset, next_offset_)) {
      file_->warn(id_, offset, header.error());
    }
    return;
  }
  next_offset_ = check_end(*header);
  if (const Slot* slot = slots_.arena().make<Slot>(*file_, *header)) {
    slots_.push_back(slot);
  }
}

const UnitList::Slot* UnitList::at(size_t index) const {
  const Locked locked(lock_);
  while (index >= slots_.size() && next_offset_ < file_->section(id_).size()) {
    find_next();
  }
  is_complete_.store(next_offset_ >= file_->section(id_).size(), std::memory_order_release);
  return index < slots_.size() ? slots_[index] : nullptr;
}

const UnitList::Slot* UnitList::search(uint64_t offset) const {
  const auto* found = std::ranges::upper_bound(slots_, offset, {},
                                               [](const Slot* slot) { return slot->header().end; });
  return found != slots_.end() && (*found)->header().offset <= offset ? *found : nullptr;
}

const UnitList::Slot* UnitList::containing(uint64_t offset) const {
  const Section& section = file_->section(id_);
  if (is_complete_.load(std::memory_order_acquire)) {
    return search(offset);
  }
  if (offset >= section.size()) {
    return nullptr;
  }
  // Decompressing comes before the lock, so that it holds up no thread that wants an earlier unit.
  section.through(offset);
  const Locked locked(lock_);
  while (next_offset_ <= offset) {
    find_next();
  }
  is_complete_.store(next_offset_ >= section.size(), std::memory_order_release);
  return search(offset);
}

}  // namespace limn::dwarf
