#pragma once

#include "base/core/arena_map.h"
#include "base/core/failure.h"
#include "dwarf/abbreviations.h"
#include "dwarf/sections.h"
#include "dwarf/unit_list.h"
#include "object/environment.h"

namespace limn::dwarf {

class Package;

// The DWARF in one object file, or one unit's share of a package. Everything in it is read on first
// use and kept in the arena. Any thread may use it.
class File {
 public:
  // What a split file takes from the program that it belongs to.
  struct Split {
    const Unit* skeleton = nullptr;
    const Package* package = nullptr;
  };

  File(const object::Environment& environment, const object::ObjectFile& object,
       const Sections& sections, Split split);

  static Expected<const File*> open(const object::Environment& environment,
                                    const object::ObjectFile& object);

  const object::Environment& environment() const { return *environment_; }
  Arena& arena() const { return environment_->arena; }
  const object::ObjectFile& object() const { return *object_; }
  ByteOrder order() const { return object_->order; }
  const Sections& sections() const { return sections_; }
  const Section& section(SectionId id) const { return sections_[id]; }
  const UnitList& units() const { return units_; }
  const Unit* skeleton() const { return split_.skeleton; }

  // A cursor at `offset` that can read to the section's end.
  Cursor read(SectionId id, uint64_t offset) const {
    section(id).restore(offset, section(id).size());
    return {section(id).all(), order(), offset};
  }

  Expected<const AbbreviationTable*> abbreviations(uint64_t offset, Encoding encoding) const;

  // The file that holds what dwz moved out of this one. Null, with a warning, if it is missing.
  const File* supplement() const;

  // Null if no type unit has the signature. The first also looks in the rest of the package.
  const Unit* type_unit(uint64_t signature) const;
  const Unit* own_type_unit(uint64_t signature) const;

  // Reports damage at a place in a section.
  void warn(SectionId id, uint64_t offset, const Failure& cause) const;
  void warn(const Failure& message) const;

 private:
  std::span<const UnitList::Slot* const> list_type_units() const;

  const object::Environment* environment_;
  const object::ObjectFile* object_;
  Sections sections_;
  Split split_;
  UnitList units_;
  UnitList old_type_units_;
  mutable ArenaMap<const AbbreviationTable> abbreviations_;
  mutable AttributeLists attribute_lists_;
  Lazy<const File*> supplement_;
  Lazy<std::span<const UnitList::Slot* const>> type_units_;
};

}  // namespace limn::dwarf
