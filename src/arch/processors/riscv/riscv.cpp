// RISC-V, in 32 and 64 bits. The registers' names and DWARF numbers are those of its ELF psABI.

#include "base/core/riscv.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "arch/assembly.h"
#include "arch/processor.h"
#include "arch/processors/riscv/encoding.h"
#include "arch/processors/riscv/pushes.h"
#include "arch/processors/riscv/text.h"

namespace limn::arch {
namespace {

constexpr std::array<std::string_view, 32> riscv_integer_names = {
    "zero", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
    "a1",   "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
    "s6",   "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};

constexpr std::array<std::string_view, 32> riscv_float_names = {
    "ft0", "ft1", "ft2", "ft3", "ft4",  "ft5",  "ft6", "ft7", "fs0",  "fs1", "fa0",
    "fa1", "fa2", "fa3", "fa4", "fa5",  "fa6",  "fa7", "fs2", "fs3",  "fs4", "fs5",
    "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11"};

// The float registers have the size that the D extension gives them, and the vector registers the
// least that the V extension allows.
RegisterSet riscv_registers(uint16_t word_size) {
  using enum Register::Kind;
  using enum ElementType;
  static constexpr std::array floats = {f16, bf16, f32, f64};
  static constexpr std::array lanes = {u8, u16, u32, u64, f16, bf16, f32, f64};
  RegisterList list;
  list.add({.name = "x0", .kind = zero, .size = word_size, .dwarf_number = 0});
  list.add_numbered({.name = "x", .size = word_size, .dwarf_number = 1}, 31, 1);
  list.add({.name = "pc", .kind = program_counter, .size = word_size});
  list.add_numbered({.name = "f",
                     .kind = floating,
                     .size = 8,
                     .dwarf_number = riscv::first_float_register,
                     .types = floats,
                     .boxes_floats = true},
                    32);
  for (const char* name : {"fflags", "frm", "fcsr"}) {
    list.add({.name = name, .kind = control, .size = 4});
  }
  list.add_numbered({.name = "v", .kind = vector, .size = 16, .dwarf_number = 96, .types = lanes},
                    32);
  for (size_t number = 0; number < riscv_integer_names.size(); ++number) {
    list.rename(fmt::format("x{}", number), riscv_integer_names[number]);
    list.rename(fmt::format("f{}", number), riscv_float_names[number]);
  }
  list.add_alias("s0", "fp");
  return RegisterSet(std::move(list));
}

Meaning decode_riscv(const Processor& self, const Instruction& instruction) {
  return instruction.bits ? meaning_of_riscv_bits(self, instruction)
                          : meaning_of_riscv_text(self, instruction.text);
}

// An ELF file's text is LLVM's, which follows the file's attributes. Otherwise a log gives itself
// away: `c.fsdsp` writes no register, and an addition of floats writes a float register.
void note_riscv_extensions(const Processor& self, const Instruction& instruction,
                           std::span<const Register* const> written, Extensions& extensions) {
  if (!instruction.bits) {
    return;
  }
  const Assembly assembly(instruction.text);
  const auto has_kind = [](Register::Kind kind) {
    return [kind](const Register* each) { return each != nullptr && each->kind == kind; };
  };
  const bool writes_integer = std::ranges::any_of(written, has_kind(Register::Kind::general));
  if (may_be_riscv_push(*instruction.bits)) {
    extensions.has_pushes |= assembly.mnemonic == "cm" || writes_integer;
    return;
  }
  const Meaning usual = meaning_of_riscv_bits(self, {.bits = instruction.bits});
  const auto is_float = has_kind(Register::Kind::floating);
  const bool writes_float = std::ranges::any_of(usual.writes, is_float, &RegisterOperand::target);
  const bool reads_float = std::ranges::any_of(usual.reads, is_float, &RegisterOperand::target);
  if (!usual.accesses.empty() || usual.is_copy || (!writes_float && !reads_float)) {
    return;
  }
  const auto named = [&](const Mention& each) { return self.registers.find(each.name); };
  const bool names_only_integers =
      assembly.operand_count > 1 && std::ranges::none_of(assembly.mentions, is_float, named);
  extensions.has_floats_in_integers |= names_only_integers || (writes_float && writes_integer);
}

// Some tracers give the long form of a compressed instruction.
bool is_same_riscv_instruction(const Processor& self, uint32_t logged, uint32_t in_memory) {
  if (riscv::instruction_size(logged) <= riscv::instruction_size(in_memory)) {
    return logged == in_memory;
  }
  const auto essence_of = [&](uint32_t bits) {
    const Meaning meaning = meaning_of_riscv_bits(self, {.bits = bits});
    std::vector<const Register*> used;
    for (const auto* operands : {&meaning.reads, &meaning.writes}) {
      std::ranges::transform(*operands, std::back_inserter(used), &RegisterOperand::target);
    }
    const int64_t offset = meaning.accesses.empty() ? 0 : meaning.accesses[0].offset;
    return std::tuple(meaning.flow, meaning.target, meaning.constant, offset, used);
  };
  return essence_of(logged) == essence_of(in_memory);
}

Processor riscv_table(std::string_view name, uint8_t word_size) {
  return {
      .name = name,
      .elf_machine = 243,
      .address_size = word_size,
      .word_size = word_size,
      .registers = riscv_registers(word_size),
      .stack_pointer = "sp",
      .link_register = "ra",
      .argument_registers = {"a0", "a1", "a2", "a3"},
      .float_argument_registers = {"fa0", "fa1", "fa2"},
      .decode = decode_riscv,
      .note_extensions = note_riscv_extensions,
      .size_of_instruction = [](uint32_t bits) -> uint8_t { return riscv::instruction_size(bits); },
      .is_same_instruction = is_same_riscv_instruction,
      .system_calls = SystemCallConvention{.number = "a7",
                                           .arguments = {"a0", "a1", "a2", "a3", "a4", "a5"},
                                           .result = "a0",
                                           .stores_of = stores_of_generic_call},
  };
}

}  // namespace

const Processor& riscv32() {
  static const Processor table = riscv_table("riscv32", 4);
  return table;
}

const Processor& riscv64() {
  static const Processor table = riscv_table("riscv64", 8);
  return table;
}

}  // namespace limn::arch
