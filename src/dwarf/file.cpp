#include "dwarf/file.h"

#include <algorithm>

#include "dwarf/package.h"
#include "object/debug_file.h"

namespace limn::dwarf {

File::File(const object::Environment& environment, const object::ObjectFile& object,
           const Sections& sections, Split split)
    : environment_(&environment),
      object_(&object),
      sections_(sections),
      split_(split),
      units_(*this, SectionId::info, environment.arena),
      old_type_units_(*this, SectionId::types, environment.arena),
      abbreviations_(environment.arena),
      attribute_lists_(environment.arena) {}

Expected<const File*> File::open(const object::Environment& environment,
                                 const object::ObjectFile& object) {
  const Expected<Sections> sections = Sections::open(environment, object, /*split=*/false);
  if (!sections) {
    return std::unexpected(sections.error());
  }
  const File* file = environment.arena.make<File>(environment, object, *sections, Split());
  if (file == nullptr) {
    return out_of_memory();
  }
  return file;
}

Expected<const AbbreviationTable*> File::abbreviations(uint64_t offset, Encoding encoding) const {
  // Units share a table only if their fields have the same sizes.
  const uint64_t key = (offset << 16) | (encoding.version << 12) | (encoding.address_size << 4) |
                       encoding.offset_size;
  Failure failure = out_of_memory().error();
  const AbbreviationTable* table = abbreviations_.get(key, [&]() -> const AbbreviationTable* {
    const auto parsed = AbbreviationTable::read(arena(), read(SectionId::abbrev, offset), encoding,
                                                attribute_lists_);
    if (!parsed) {
      failure = parsed.error();
      return nullptr;
    }
    return arena().make<AbbreviationTable>(*parsed);
  });
  if (table == nullptr) {
    return fail("the unit's abbreviations at ", section(SectionId::abbrev).name(), "+", Hex{offset},
                ": ", failure);
  }
  return table;
}

const File* File::supplement() const {
  return supplement_.get([&]() -> const File* {
    const object::DebugFileSearch search = object::find_supplementary_file(environment(), object());
    if (search.found == nullptr) {
      Failure message =
          Failure::of("some names are in a file that dwz split off, which is missing");
      if (!search.attempts.empty()) {
        const object::Attempt& first = search.attempts.front();
        message.append(": ", first.path, first.problem.empty() ? "" : ": ", first.problem);
      }
      warn(message);
      return nullptr;
    }
    const Expected<const File*> file = open(environment(), *search.found);
    if (!file) {
      environment_->reporter.report(Severity::warning, search.found->path, file.error().view());
    }
    return file.value_or(nullptr);
  });
}

std::span<const UnitList::Slot* const> File::list_type_units() const {
  ScratchList<const UnitList::Slot*> slots(arena());
  for (const UnitList* list : {&units_, &old_type_units_}) {
    for (size_t index = 0; const UnitList::Slot* slot = list->at(index); ++index) {
      if (slot->header().is_type_unit()) {
        slots.push_back(slot);
      }
    }
  }
  std::ranges::sort(slots, {}, [](const UnitList::Slot* slot) { return slot->header().id; });
  return slots.keep();
}

const Unit* File::type_unit(uint64_t signature) const {
  return split_.package != nullptr ? split_.package->type_unit(signature)
                                   : own_type_unit(signature);
}

const Unit* File::own_type_unit(uint64_t signature) const {
  const auto slots = type_units_.get([&] { return list_type_units(); });
  const auto found = std::ranges::lower_bound(
      slots, signature, {}, [](const UnitList::Slot* slot) { return slot->header().id; });
  return found != slots.end() && (*found)->header().id == signature ? (*found)->open() : nullptr;
}

void File::warn(SectionId id, uint64_t offset, const Failure& cause) const {
  // Corrupt compressed data can decode to nonsense for a while. Reading on to its checksum finds
  // that cause, which is reported in place of this symptom.
  for (const SectionId suspect : {id, SectionId::abbrev}) {
    section(suspect).all();
    if (section(suspect).data().is_corrupt()) {
      return;
    }
  }
  warn(Failure::of(section(id).name(), "+", Hex{offset}, ": ", cause));
}

void File::warn(const Failure& message) const {
  environment_->reporter.report(Severity::warning, object_->path, message.view());
}

}  // namespace limn::dwarf
