#pragma once

#include <optional>
#include <string_view>

#include "dwarf/entry_reader.h"

namespace limn::dwarf {

// An attribute's value with the unit that gives it meaning. An absent one gives empty answers.
struct Field {
  const Unit* unit = nullptr;
  Value value;

  explicit operator bool() const { return value.present(); }
  std::string_view string() const { return *this ? unit->string(value) : std::string_view(); }
  EntryRef reference() const { return *this ? unit->reference(value) : EntryRef(); }
  std::optional<uint64_t> constant() const {
    return value.is_constant() ? std::optional(value.number) : std::nullopt;
  }
};

// Questions about single entries, for code that is not in a hurry. Each reads the entry again, and
// each accepts an empty reference.

Tag tag_of(EntryRef entry);

Field find_field(EntryRef entry, Attribute name);

// Also looks in the entry's abstract origin and its specification, and theirs.
Field find_inherited_field(EntryRef entry, Attribute name);

// Calls `visit(child, tag)` for each entry directly within `parent`.
template <typename Visit>
void for_each_child(EntryRef parent, Visit&& visit) {
  if (!parent) {
    return;
  }
  EntryReader reader(parent);
  while (reader.next()) {
    if (reader.depth() == 1) {
      visit(reader.entry(), reader.tag());
    }
  }
}

void warn_of_cycle(EntryRef entry);

}  // namespace limn::dwarf
