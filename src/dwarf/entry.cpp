#include "dwarf/entry.h"

namespace limn::dwarf {

Tag tag_of(EntryRef entry) {
  if (!entry) {
    return {};
  }
  EntryReader reader(entry);
  return reader.next() ? reader.tag() : Tag();
}

Field find_field(EntryRef entry, Attribute name) {
  Field field{.unit = entry.unit};
  if (!entry) {
    return field;
  }
  EntryReader reader(entry);
  if (reader.next()) {
    reader.read([&](Attribute each, const Value& value) {
      if (each == name) {
        field.value = value;
      }
    });
  }
  return field;
}

Field find_inherited_field(EntryRef entry, Attribute name) {
  for (uint32_t step = 0; entry; ++step) {
    if (step == max_reference_chain) {
      warn_of_cycle(entry);
      break;
    }
    EntryReader reader(entry);
    Value found;
    Value parent;
    if (reader.next()) {
      reader.read([&](Attribute each, const Value& value) {
        if (each == name) {
          found = value;
        } else if (each == Attribute::abstract_origin || each == Attribute::specification) {
          parent = value;
        }
      });
    }
    if (found.present()) {
      return {.unit = entry.unit, .value = found};
    }
    entry = entry.unit->reference(parent);
  }
  return {};
}

void warn_of_cycle(EntryRef entry) {
  entry.unit->warn(entry.offset,
                   Failure::of("entries refer to each other in a cycle, or more than ",
                               max_reference_chain, " times"));
}

}  // namespace limn::dwarf
