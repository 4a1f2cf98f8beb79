// x86-64. The DWARF numbers are those of the System V ABI. An instruction's operands come from
// LLVM's disassembly of its bytes. A log's own text tells only its flow.

#include <fmt/format.h>

#include <array>

#include "arch/assembly.h"
#include "arch/processor.h"
#include "arch/processors/x86_64/effects.h"

namespace limn::arch {
namespace {

RegisterSet x86_64_registers() {
  using enum Register::Kind;
  using enum ElementType;
  static constexpr std::array lanes = {u8, u16, u32, u64, f16, bf16, f32, f64};
  RegisterList list;
  list.add({.name = "rax", .size = 8, .dwarf_number = 0});
  list.add({.name = "rbx", .size = 8, .dwarf_number = 3});
  list.add({.name = "rcx", .size = 8, .dwarf_number = 2});
  list.add({.name = "rdx", .size = 8, .dwarf_number = 1});
  list.add({.name = "rsi", .size = 8, .dwarf_number = 4});
  list.add({.name = "rdi", .size = 8, .dwarf_number = 5});
  list.add({.name = "rbp", .size = 8, .dwarf_number = 6});
  list.add({.name = "rsp", .size = 8, .dwarf_number = 7});
  list.add_numbered({.name = "r", .size = 8, .dwarf_number = 8}, 8, 8);
  list.add({.name = "rip", .kind = program_counter, .size = 8, .dwarf_number = 16});
  list.add({.name = "rflags", .kind = control, .size = 8, .dwarf_number = 49});
  Register xmm{.name = "xmm", .kind = vector, .size = 16, .dwarf_number = 17, .types = lanes};
  list.add_numbered(xmm, 16);
  xmm.dwarf_number = 67;  // AVX-512 added the second sixteen.
  list.add_numbered(xmm, 16, 16);
  list.add({.name = "mxcsr", .kind = control, .size = 4, .dwarf_number = 64});
  // As in gdb's description of the processor, the upper half of `ymm0` is a register of its own.
  for (size_t number = 0; number < 16; ++number) {
    list.add({.name = fmt::format("ymm{}h", number), .kind = vector, .size = 16, .types = lanes});
  }
  list.add({.name = "fs_base", .size = 8, .dwarf_number = 58});
  list.add({.name = "gs_base", .size = 8, .dwarf_number = 59});
  list.add_alias("rflags", "eflags");
  return RegisterSet(std::move(list));
}

Flow x86_64_flow(const Assembly& assembly) {
  if (assembly.starts_with({"call"})) {
    return Flow::call;
  }
  if (assembly.starts_with({"ret"})) {
    return Flow::leave;
  }
  if (assembly.starts_with({"iret", "sysret"})) {
    return Flow::leave_trap;
  }
  return assembly.starts_with({"j", "loop"}) ? Flow::branch : Flow::plain;
}

Meaning decode_x86_64(const Processor& self, const Instruction& instruction) {
  const Disassembly* disassembly = instruction.disassembly;
  const std::string_view text = disassembly != nullptr ? disassembly->text : instruction.text;
  const Assembly assembly(text, {"notrack ", "bnd ", "rep ", "repz ", "repe ", "repne ", "repnz ",
                                 "lock ", "addr32 ", "data16 ", "rex64 ", "rex.w ", "cs ", "ds ",
                                 "es ", "ss ", "xacquire ", "xrelease ", "{vex} "});
  if (assembly.mnemonic.empty()) {
    return {.may_store_anywhere = true};
  }
  Meaning meaning{.flow = x86_64_flow(assembly),
                  .is_copy = assembly.mnemonic.contains("mov"),
                  .reads_counter = assembly.starts_with({"rdtsc"}),
                  .is_system_call = assembly.mnemonic == "syscall"};
  if (disassembly == nullptr) {
    meaning.may_store_anywhere = true;
    return meaning;
  }
  meaning.size = disassembly->size;
  meaning.is_counted = text.starts_with("rep") && assembly.operands.contains('[');
  add_x86_effects(self, instruction, assembly, meaning);
  return meaning;
}

}  // namespace

const Processor& x86_64() {
  static const Processor table{
      .name = "x86_64",
      .elf_machine = 62,
      .address_size = 8,
      .word_size = 8,
      .registers = x86_64_registers(),
      .stack_pointer = "rsp",
      .argument_registers = {"rdi", "rsi", "rdx", "rcx"},
      .float_argument_registers = {"xmm0", "xmm1", "xmm2"},
      .decode = decode_x86_64,
      .needs_disassembly = true,
      // An instruction may have 15 bytes, so the 32 bits that a log gives prove nothing.
      .is_same_instruction = [](const Processor&, uint32_t, uint32_t) { return true; },
      .system_calls = SystemCallConvention{.number = "rax",
                                           .arguments = {"rdi", "rsi", "rdx", "r10", "r8", "r9"},
                                           .result = "rax",
                                           .stores_of = stores_of_x86_64_call},
  };
  return table;
}

}  // namespace limn::arch
