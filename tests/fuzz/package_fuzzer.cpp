// A DWARF package's indexes, and the split units in it.

#include "dwarf/package.h"
#include "dwarf/variables.h"
#include "harness.h"

using namespace limn;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  fuzz::Harness harness;
  const auto object = object::read_object(harness.arena, {data, size}, "/nonexistent/input");
  const auto package = object ? dwarf::Package::open(harness.environment, **object)
                              : std::unexpected(object.error());
  const auto sections = package
                            ? dwarf::Sections::open(harness.environment, **object, /*split=*/true)
                            : std::unexpected(package.error());
  if (!sections) {
    return 0;
  }
  // Read as one file, the package gives units with the ids to look up, to stand in for skeletons.
  const dwarf::File whole(harness.environment, **object, *sections, {});
  ScratchList<dwarf::Variable> variables(harness.arena);
  for (size_t index = 0; const dwarf::UnitList::Slot* slot = whole.units().at(index); ++index) {
    (*package)->type_unit(slot->header().id);
    const dwarf::Unit* skeleton = slot->open();
    const dwarf::File* share = skeleton != nullptr ? (*package)->find_unit(*skeleton) : nullptr;
    const dwarf::UnitList::Slot* first = share != nullptr ? share->units().at(0) : nullptr;
    if (const dwarf::Unit* unit = first != nullptr ? first->open() : nullptr) {
      dwarf::read_variables(*unit, dwarf::VariableKinds::fixed_and_registers, variables);
    }
  }
  return 0;
}
