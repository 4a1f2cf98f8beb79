// AArch64. The DWARF numbers are those of Arm's AADWARF64. An instruction's meaning comes from
// LLVM's disassembly of its bits. A log's own text tells the flow and the registers, and no
// accesses.

#include <array>

#include "arch/arm_operands.h"
#include "arch/processor.h"
#include "arch/processors/aarch64/accesses.h"
#include "arch/processors/aarch64/operands.h"

namespace limn::arch {
namespace {

RegisterSet aarch64_registers() {
  using enum Register::Kind;
  using enum ElementType;
  static constexpr std::array lanes = {u8, u16, u32, u64, f16, bf16, f32, f64};
  RegisterList list;
  list.add_numbered({.name = "x", .aliases = {"w"}, .size = 8, .dwarf_number = 0}, 31);
  list.add_alias("x29", "fp");
  list.add_alias("x30", "lr");
  list.add({.name = "sp", .aliases = {"wsp"}, .size = 8, .dwarf_number = 31});
  list.add({.name = "pc", .kind = program_counter, .size = 8, .dwarf_number = 32});
  list.add({.name = "pstate", .kind = control, .size = 4});
  list.add_numbered({.name = "v",
                     .aliases = {"b", "h", "s", "d", "q"},
                     .kind = vector,
                     .size = aarch64_vector_size,
                     .dwarf_number = 64,
                     .types = lanes},
                    32);
  list.add({.name = "fpsr", .kind = control, .size = 4});
  list.add({.name = "fpcr", .kind = control, .size = 4});
  list.add({.name = "zero", .aliases = {"xzr", "wzr"}, .kind = zero, .size = 8});
  return RegisterSet(std::move(list));
}

Flow aarch64_flow(const Assembly& assembly) {
  if (assembly.mnemonic == "bl" || assembly.starts_with({"blr"})) {
    return Flow::call;
  }
  if (assembly.starts_with({"ret"})) {
    return Flow::leave;
  }
  if (assembly.starts_with({"eret"})) {
    return Flow::leave_trap;
  }
  const bool is_branch = assembly.is_one_of({"b", "bc", "br", "cbz", "cbnz", "tbz", "tbnz"}) ||
                         assembly.starts_with({"bra"});
  return is_branch ? Flow::branch : Flow::plain;
}

// These only move lanes, or choose among their inputs.
bool is_aarch64_copy(const Assembly& assembly) {
  return assembly.is_one_of({"mov",  "fmov",  "umov", "smov", "dup",  "ins",   "ext", "zip1",
                             "zip2", "uzp1",  "uzp2", "trn1", "trn2", "rev64", "tbl", "tbx",
                             "csel", "fcsel", "bsl",  "bit",  "bif",  "sxtw",  "xtn", "xtn2"});
}

Meaning decode_aarch64(const Processor& self, const Instruction& instruction) {
  const Disassembly* disassembly = instruction.disassembly;
  const Assembly assembly(disassembly != nullptr ? disassembly->text : instruction.text);
  if (assembly.mnemonic.empty()) {
    return {.may_store_anywhere = true};
  }
  Meaning meaning{.size = disassembly != nullptr ? disassembly->size : uint8_t{0},
                  .flow = aarch64_flow(assembly),
                  .is_copy = is_aarch64_copy(assembly),
                  .reads_counter = assembly.mnemonic == "mrs" && assembly.operands.contains("cnt"),
                  .is_system_call = assembly.mnemonic == "svc",
                  .may_store_anywhere = disassembly == nullptr,
                  .certainty = Meaning::Writes::partial};
  meaning.target = arm_target_of(assembly, meaning.flow);
  const std::vector<Aarch64Operand> operands = parse_aarch64_operands(self, assembly);
  add_aarch64_registers(self, assembly, operands, disassembly, meaning);
  if (disassembly != nullptr) {
    add_aarch64_accesses(assembly, operands, *disassembly, meaning);
  }
  return meaning;
}

}  // namespace

const Processor& aarch64() {
  static const Processor table{
      .name = "aarch64",
      .elf_machine = 183,
      .address_size = 8,
      .word_size = 8,
      .registers = aarch64_registers(),
      .stack_pointer = "sp",
      .link_register = "x30",
      .argument_registers = {"x0", "x1", "x2", "x3"},
      .float_argument_registers = {"v0", "v1", "v2"},
      .decode = decode_aarch64,
      .needs_disassembly = true,
      .size_of_instruction = [](uint32_t) { return uint8_t{4}; },
      .system_calls = SystemCallConvention{.number = "x8",
                                           .arguments = {"x0", "x1", "x2", "x3", "x4", "x5"},
                                           .result = "x0",
                                           .stores_of = stores_of_generic_call},
  };
  return table;
}

}  // namespace limn::arch
