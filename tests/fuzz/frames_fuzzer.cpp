// Call-frame information, and the reading of RISC-V prologues where there is none.

#include "debug/linux/riscv_prologue.h"
#include "dwarf/unwind.h"
#include "harness.h"

using namespace limn;

namespace {

struct Anything final : dwarf::Target {
  std::optional<uint64_t> read(Address address, uint8_t /*size*/) override { return address * 3; }
  std::optional<uint64_t> constant_register(uint64_t number) override { return number; }
};

void unwind_in(const dwarf::FrameDescription& description) {
  for (const Address address : {description.code.begin, description.code.end - 1}) {
    Anything target;
    dwarf::Registers registers;
    for (size_t number = 0; number < dwarf::Registers::count; number += 1 + (number % 2)) {
      registers.set(number, number << 12);
    }
    if (const auto rules = dwarf::rules_at(description, address)) {
      const dwarf::Registers before = registers;
      const bool has_left = dwarf::unwind(*rules, 7, registers, target).has_value();
      fuzz::require(has_left || registers.get(7) == before.get(7));
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Bytes input(data, size);
  for (const bool is_debug_frame : {false, true}) {
    const dwarf::FrameSection section{.bytes = input,
                                      .address_size = static_cast<uint8_t>(size % 2 == 0 ? 8 : 4),
                                      .is_debug_frame = is_debug_frame};
    dwarf::scan_frame_descriptions(section, 0x1000);
    dwarf::search_frame_index(section, 0x1000);
    for (size_t offset = 0; offset < std::min<size_t>(size, 512); offset += 4) {
      if (const auto description = dwarf::read_frame_description(section, offset)) {
        unwind_in(*description);
      }
    }
  }
  for (const size_t offset : {size / 2, size}) {
    debug::riscv::row_after_call(input, offset);
    debug::riscv::row_at_instruction(input, offset);
    debug::riscv::follows_call(input, offset);
  }
  return 0;
}
