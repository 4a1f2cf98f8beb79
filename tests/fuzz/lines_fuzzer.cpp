// Line tables, with and without nvcc's inlined calls.

#include "dwarf/line_table.h"
#include "harness.h"
#include "object/elf.h"

using namespace limn;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  fuzz::Harness harness;
  const object::ObjectFile& object =
      harness.make_file({data, size}, {".debug_line", ".debug_line_str", ".debug_str"});
  for (const uint16_t machine : {object::elf::machine::x86_64, object::elf::machine::cuda}) {
    harness.set_machine(machine);
    const dwarf::LineTable table(**dwarf::File::open(harness.environment, object), nullptr, 0);
    for (const dwarf::LineTable::Sequences::Item& sequence : table.sequences().items()) {
      for (const Address address : {sequence.range.begin, sequence.range.end - 1}) {
        Address limit = sequence.range.end;
        const dwarf::LineRow row = table.find(sequence, address, limit);
        fuzz::require(limit > address);
        table.file(row.position.file);
        for (const auto* call = row.inlined_call; call != nullptr; call = table.outer_call(*call)) {
          table.file(call->position.file);
        }
      }
    }
  }
  return 0;
}
