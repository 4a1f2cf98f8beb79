#include "dwarf/variables.h"

#include "dwarf/entry_reader.h"

namespace limn::dwarf {

namespace {

// Location lists are read only if registers are wanted, since no fixed variable needs one.
std::optional<Storage> read_wanted_storage(EntryReader& reader, bool wants_registers) {
  if (reader.tag() != Tag::variable &&
      (reader.tag() != Tag::formal_parameter || !wants_registers)) {
    return std::nullopt;
  }
  Storage storage;
  reader.read([&](Attribute name, const Value& value) {
    if (name == Attribute::location && (wants_registers || value.is_block())) {
      storage = read_storage(*reader.entry().unit, value);
    }
  });
  const bool is_wanted = storage.kind == Storage::Kind::fixed ||
                         (storage.kind == Storage::Kind::registers && wants_registers);
  return is_wanted ? std::optional(storage) : std::nullopt;
}

}  // namespace

void read_variables(const Unit& unit, VariableKinds kinds, ArenaList<Variable>& variables) {
  struct OpenFunction {
    uint32_t depth = 0;
    EntryRef function;
    EntryRef real_function;
  };
  const bool wants_registers = kinds == VariableKinds::fixed_and_registers;
  ScratchList<OpenFunction> open(variables.arena());
  EntryReader reader(unit.root());
  while (reader.next()) {
    while (!open.empty() && open.back().depth >= reader.depth()) {
      open.pop_back();
    }
    const OpenFunction around = open.empty() ? OpenFunction() : open.back();
    const Tag tag = reader.tag();
    if (reader.has_children() && (tag == Tag::subprogram || tag == Tag::inlined_subroutine)) {
      open.push_back(
          {.depth = reader.depth(),
           .function = reader.entry(),
           .real_function = tag == Tag::subprogram ? reader.entry() : around.real_function});
    }
    if (const std::optional<Storage> storage = read_wanted_storage(reader, wants_registers)) {
      variables.push_back({.entry = reader.entry(),
                           .function = around.function,
                           .real_function = around.real_function,
                           .storage = *storage});
    }
  }
}

}  // namespace limn::dwarf
