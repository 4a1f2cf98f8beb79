// Units, abbreviations, entries, ranges, names, locations and types.

#include "debuginfo/types.h"
#include "dwarf/entry.h"
#include "dwarf/variables.h"
#include "harness.h"
#include "symbolize/module.h"

using namespace limn;

namespace {

void ask_about_code(const symbolize::Module& module) {
  ScratchList<symbolize::FrameView> frames(module.arena());
  Address address = 0;
  for (int step = 0; step < 200; ++step) {
    address = module.resolve(address, frames);
    for (const symbolize::FrameView& frame : frames) {
      if (frame.function != nullptr) {
        module.names().qualified(*frame.function);
      }
      symbolize::definition_of(frame.entry);
    }
  }
}

void ask_about_variables(const symbolize::Module& module, const dwarf::Unit& unit) {
  ScratchList<dwarf::Variable> variables(module.arena());
  dwarf::read_variables(unit, dwarf::VariableKinds::fixed_and_registers, variables);
  for (const dwarf::Variable& variable : variables) {
    const dwarf::Field type = dwarf::find_inherited_field(variable.entry, dwarf::Attribute::type);
    debuginfo::describe_type(module.names().scopes(), type.reference());
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  fuzz::Harness harness;
  const object::ObjectFile& file = harness.make_file(
      {data, size},
      {".debug_info", ".debug_abbrev", ".debug_str", ".debug_str_offsets", ".debug_addr",
       ".debug_ranges", ".debug_rnglists", ".debug_loc", ".debug_loclists", ".debug_aranges",
       ".debug_types", ".debug_line", ".debug_line_str"});
  const symbolize::Module& module = **symbolize::Module::open(harness.environment, file, {});
  ask_about_code(module);
  for (const dwarf::CodeUnit* code : module.units().units()) {
    if (const dwarf::Unit* unit = code->unit()) {
      ask_about_variables(module, *unit);
    }
  }
  return 0;
}
