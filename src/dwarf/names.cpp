#include "dwarf/names.h"

#include <array>

#include "dwarf/entry.h"

namespace limn::dwarf {
namespace {

constexpr size_t max_scopes = 64;

// Fills in what `names` still lacks, and returns the entry that this one refers to.
EntryRef read_one(EntryRef entry, EntryNames& names) {
  const Unit& unit = *entry.unit;
  EntryReader reader(entry);
  if (!reader.next()) {
    return {};
  }
  names.declaration = entry;
  Value next;
  reader.read([&](Attribute name, const Value& value) {
    const bool is_linkage = name == Attribute::linkage_name || name == Attribute::mips_linkage_name;
    if (name == Attribute::name && names.name.empty()) {
      names.name = unit.string(value);
    } else if (is_linkage && names.linkage_name.empty()) {
      names.linkage_name = unit.string(value);
    } else if (name == Attribute::decl_file && names.file_unit == nullptr) {
      names.file_unit = &unit;
      names.file = value.number;
    } else if (name == Attribute::decl_line && names.line == 0) {
      names.line = value.number;
    } else if (name == Attribute::abstract_origin || name == Attribute::specification ||
               name == Attribute::signature) {
      next = value;
    }
  });
  return unit.reference(next);
}

std::string_view name_of_unnamed(EntryRef scope, bool holds_call_operator) {
  if (tag_of(scope) == Tag::namespace_name) {
    return "(anonymous namespace)";
  }
  return holds_call_operator ? "{lambda}" : "{unnamed type}";
}

}  // namespace

EntryNames read_names(EntryRef entry) {
  EntryNames names;
  for (uint32_t step = 0; entry; ++step) {
    if (step == max_reference_chain) {
      warn_of_cycle(entry);
      break;
    }
    entry = read_one(entry, names);
  }
  return names;
}

void add_qualified_name(const Scopes& scopes, EntryRef entry, ScratchText& text) {
  std::array<std::string_view, max_scopes> parts;
  size_t count = 0;
  while (entry && count < parts.size()) {
    const EntryNames names = read_names(entry);
    if (!names.declaration) {
      break;
    }
    const bool holds_call_operator = count > 0 && parts[count - 1].starts_with("operator()");
    parts[count++] = names.name.empty() ? name_of_unnamed(entry, holds_call_operator) : names.name;
    // A call that carries its own name sits in its caller, which is no scope of the callee.
    const bool has_scopes = !is_c(names.declaration.unit->language()) &&
                            tag_of(names.declaration) != Tag::inlined_subroutine;
    entry = has_scopes ? scopes.around(names.declaration) : EntryRef();
  }
  while (count > 0) {
    text.add(parts[--count]);
    text.add(count > 0 ? "::" : "");
  }
}

}  // namespace limn::dwarf
