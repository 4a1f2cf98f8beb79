#include "symbolize/variable_index.h"

#include <algorithm>

namespace limn::symbolize {

bool is_live(const Module& module, const dwarf::Variable& variable) {
  const Address address = variable.storage.address;
  if (address != 0) {
    // An empty array may be at the very end of its section.
    const object::ObjectFile& file = *module.files().debug;
    return file.loaded_section_at(address) != nullptr ||
           file.loaded_section_at(address - 1) != nullptr;
  }
  const FunctionName* name = module.names().of_entry(variable.entry);
  return name != nullptr &&
         std::ranges::any_of(module.symbols().table().starting_at(0),
                             [&](const auto& symbol) { return is_symbol_of(symbol.name, *name); });
}

std::span<const dwarf::Variable> VariableIndex::read() const {
  ScratchList<dwarf::Variable> variables(module_->arena());
  for (const dwarf::CodeUnit* code : module_->units().units()) {
    if (const dwarf::Unit* unit = code->full_unit()) {
      dwarf::read_variables(*unit, dwarf::VariableKinds::fixed, variables);
    }
  }
  std::ranges::sort(variables, {}, [](const dwarf::Variable& variable) {
    return std::pair(variable.storage.address, variable.entry.offset);
  });
  return variables.keep();
}

FrameView VariableIndex::find(Address address) const {
  const FrameSource* source = module_->source();
  if (const auto stored = source != nullptr ? source->find_variable(address) : std::nullopt) {
    return *stored;
  }
  const std::span<const dwarf::Variable> variables = all();
  const auto address_of = [](const dwarf::Variable& each) { return each.storage.address; };
  for (const auto& variable : std::ranges::equal_range(variables, address, {}, address_of)) {
    if (is_live(*module_, variable)) {
      return definition_of(variable.entry);
    }
  }
  return {};
}

}  // namespace limn::symbolize
