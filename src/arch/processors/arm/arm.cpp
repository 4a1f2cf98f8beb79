// 32-bit Arm, with Thumb. The DWARF numbers are those of Arm's AADWARF32. An instruction's meaning
// comes from its text.

#include <algorithm>
#include <array>
#include <bit>

#include "arch/arm_operands.h"
#include "arch/processor.h"
#include "arch/processors/arm/accesses.h"
#include "base/core/numbers.h"

namespace limn::arch {
namespace {

// `s0` and `s1` are the halves of `d0`, and `d0` and `d1` are the halves of `q0`.
RegisterSet arm_registers() {
  using enum Register::Kind;
  using enum ElementType;
  static constexpr std::array singles = {f16, bf16, f32};
  static constexpr std::array lanes = {u8, u16, u32, u64, f16, bf16, f32, f64};
  RegisterList list;
  list.add_numbered({.name = "r", .size = 4, .dwarf_number = 0}, 15);
  list.add_alias("r9", "sb");
  list.add_alias("r10", "sl");
  list.add_alias("r11", "fp");
  list.add_alias("r12", "ip");
  list.rename("r13", "sp");
  list.rename("r14", "lr");
  list.add(
      {.name = "pc", .aliases = {"r15"}, .kind = program_counter, .size = 4, .dwarf_number = 15});
  list.add({.name = "cpsr", .kind = control, .size = 4});
  list.add({.name = "xpsr", .kind = control, .size = 4});  // Cortex-M has it in the place of that.
  list.add_numbered({.name = "d",
                     .kind = floating,
                     .size = 8,
                     .dwarf_number = 256,
                     .types = lanes,
                     .bank_offset = 0},
                    32);
  list.add({.name = "fpscr", .kind = control, .size = 4});
  list.add_numbered({.name = "s",
                     .kind = floating,
                     .size = 4,
                     .dwarf_number = 64,
                     .types = singles,
                     .bank_offset = 0},
                    32);
  list.add_numbered({.name = "q", .kind = vector, .size = 16, .types = lanes, .bank_offset = 0},
                    16);
  return RegisterSet(std::move(list));
}

bool is_condition(std::string_view letters) {
  const Words conditions = {"eq", "ne", "cs", "hs", "cc", "lo", "mi", "pl",
                            "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"};
  return std::ranges::find(conditions, letters) != conditions.end();
}

// Returns whether the mnemonic is `word`, with or without a condition after it.
bool is_form_of(const Assembly& assembly, std::string_view word) {
  const std::string_view mnemonic = assembly.mnemonic;
  return mnemonic == word ||
         (mnemonic.starts_with(word) && is_condition(mnemonic.substr(word.size())));
}

// Returns whether the mnemonic ends in a condition. That of `movs` only seems to.
bool may_be_skipped(const Assembly& assembly) {
  const std::string_view mnemonic = assembly.mnemonic;
  return mnemonic.size() > 2 && mnemonic != "movs" &&
         is_condition(mnemonic.substr(mnemonic.size() - 2));
}

Flow arm_flow(const Assembly& assembly) {
  if (is_form_of(assembly, "bl") || is_form_of(assembly, "blx")) {
    return assembly.is_one_of({"bl", "blx"}) ? Flow::call : Flow::conditional_call;
  }
  const bool is_list = assembly.starts_with({"pop", "ldm"});
  const bool writes_pc =
      !assembly.starts_with({"st", "push", "cmp"}) &&
      std::ranges::any_of(assembly.mentions, [&](const Mention& each) {
        return each.name == "pc" &&
               (is_list ? each.is_in_braces : each.position == 0 && !each.is_in_braces);
      });
  if (assembly.starts_with({"eret", "rfe"}) ||
      (writes_pc && (assembly.is_one_of({"movs", "subs"}) || assembly.operands.ends_with('^')))) {
    return Flow::leave_trap;
  }
  const bool is_to_link = assembly.operands.ends_with("lr");
  if ((is_form_of(assembly, "bx") && is_to_link) ||
      (writes_pc && (is_list || is_to_link || assembly.operands.contains("[sp")))) {
    return Flow::leave;
  }
  const bool is_branch = writes_pc || is_form_of(assembly, "b") || is_form_of(assembly, "bx") ||
                         assembly.is_one_of({"cbz", "cbnz", "tbb", "tbh", "le", "wls"});
  return is_branch ? Flow::branch : Flow::plain;
}

// A long multiplication writes two registers, and Thumb's `adds r0, r1` reads both of its own.
Access aarch32_access_of(const Assembly& assembly, const Mention& mention) {
  if (mention.position == 1 && assembly.starts_with({"umull", "smull"})) {
    return Access::written;
  }
  const Access access = arm_access_of(assembly, mention);
  const bool is_short_form = assembly.operand_count == 2 &&
                             assembly.starts_with({"add", "adc", "sub", "sbc", "and", "orr", "eor",
                                                   "bic", "lsl", "lsr", "asr", "ror", "mul"});
  return access == Access::written && is_short_form ? Access::updated : access;
}

// Returns the `f32` of `vadd.f32`. `vcvt.f64.f32` names its result's type, and then its input's.
std::string_view type_suffix_for(const Assembly& assembly, const Mention& mention) {
  const std::string_view suffix = assembly.suffix;
  return mention.position == 0 ? suffix.substr(0, suffix.find('.'))
                               : suffix.substr(suffix.rfind('.') + 1);
}

// A float register holds a float of its own size, unless the instruction names a narrower type.
// Then an `s` register holds one 16-bit float, and a `d` register holds lanes.
Format float_register_format(const Assembly& assembly, const Mention& mention, size_t size) {
  const std::string_view type = type_suffix_for(assembly, mention);
  const size_t digits = std::min(type.find_first_of("0123456789"), type.size());
  const size_t type_size = parse_decimal(type.substr(digits)).value_or(0) / 8;
  const bool is_float = type.starts_with('f') || type == "bf16";
  const bool is_vector = size == sizeof(double);
  // `vcvtt` has its half in the top of the register.
  if (type_size == 0 || type_size >= size || (!is_vector && !is_float) ||
      assembly.starts_with({"vcvtt"})) {
    return {.type = float_type(size)};
  }
  if (type == "bf16") {
    return {.type = ElementType::bf16, .is_vector = is_vector};
  }
  return {.type = is_float ? float_type(type_size) : unsigned_type(type_size),
          .is_vector = is_vector};
}

// The `q` registers are left out, because most logs give only the `d` registers within them.
void add_aarch32_operands(Meaning& meaning, const Assembly& assembly,
                          const RegisterSet& registers) {
  for (const Mention& mention : assembly.mentions) {
    const Register* target = registers.find(mention.name);
    const bool is_float = target != nullptr && target->kind == Register::Kind::floating;
    if (!is_float && (target == nullptr || target->kind != Register::Kind::general)) {
      continue;
    }
    const bool is_base_of_list = assembly.starts_with({"ldm", "stm"}) && !mention.is_in_braces;
    const size_t term = mention.position == 0 ? 2 : mention.position - 1;
    add_operand(
        meaning,
        {.target = target,
         .size = target->size,
         .format = is_float ? float_register_format(assembly, mention, target->size) : Format(),
         .is_address = mention.is_in_brackets || is_base_of_list,
         .terms = term < term_count(meaning.operation) ? term_bit(term) : uint8_t{0}},
        aarch32_access_of(assembly, mention));
  }
}

// `ldrd` and the lists make an access for each register.
uint8_t arm_access_size(const Assembly& assembly) {
  if (assembly.starts_with({"ldrb", "strb", "ldrsb", "ldrexb", "strexb", "tbb"})) {
    return 1;
  }
  // `ldrhi` and `ldrhs` have a condition.
  if (assembly.starts_with({"ldrh", "strh", "ldrsh", "ldrexh", "strexh", "tbh"}) &&
      !is_form_of(assembly, "ldr") && !is_form_of(assembly, "str")) {
    return 2;
  }
  if (assembly.starts_with({"ldr", "str", "ldm", "stm", "push", "pop"})) {
    return assembly.starts_with({"ldrexd", "strexd"}) ? 0 : 4;
  }
  const bool has_singles = assembly.operands.starts_with('s') || assembly.operands.contains("{s");
  return has_singles && assembly.starts_with({"vldr", "vstr", "vldm", "vstm", "vpush", "vpop"}) ? 4
                                                                                                : 0;
}

// Only the floats' operations are named, since an integer's last operand may be shifted.
Operation arm_operation(const Assembly& assembly) {
  using enum Operation;
  static constexpr auto operations =
      std::to_array<NamedOperation>({{"vadd", add},
                                     {"vsub", subtract},
                                     {"vmul", multiply},
                                     {"vdiv", divide},
                                     {"vneg", negate},
                                     {"vabs", absolute},
                                     {"vsqrt", square_root},
                                     {"vcvt", convert},
                                     {"vmla", multiply_add},
                                     {"vfma", multiply_add},
                                     {"vmls", negated_multiply_add},
                                     {"vfms", negated_multiply_add}});
  const Operation found = operation_called(operations, assembly.mnemonic).value_or(other);
  const bool is_plain = assembly.operand_count == std::min<size_t>(term_count(found), 2) + 1 &&
                        assembly.operands.find_first_of("q[#") == std::string::npos;
  return is_plain ? found : other;
}

Meaning decode_arm(const Processor& self, const Instruction& instruction) {
  Assembly assembly(instruction.text);
  if (assembly.mnemonic.empty()) {
    return {};
  }
  Meaning meaning{.flow = arm_flow(assembly),
                  .is_copy = assembly.mnemonic.contains("mov"),
                  .is_system_call = assembly.mnemonic == "svc",
                  .operation = arm_operation(assembly),
                  .logged_access_size = arm_access_size(assembly)};
  if (meaning.flow == Flow::leave && instruction.extensions.is_microcontroller) {
    meaning.flow = Flow::leave_either;
  }
  meaning.target = arm_target_of(assembly, meaning.flow);
  if (!may_be_skipped(assembly) || meaning.flow == Flow::branch) {
    meaning.certainty = Meaning::Writes::partial;
  }
  if (assembly.starts_with({"push", "pop", "vpush", "vpop"})) {
    assembly.mentions.push_back({.name = std::string(self.stack_pointer), .is_in_brackets = true});
  }
  add_aarch32_operands(meaning, assembly, self.registers);
  add_arm_accesses(self, assembly, meaning.logged_access_size,
                   may_be_skipped(assembly) || instruction.may_lack_condition, meaning);
  return meaning;
}

// Logs write a 32-bit Thumb instruction with its first halfword on top.
bool is_same_arm_instruction(const Processor& /*self*/, uint32_t logged, uint32_t in_memory) {
  return logged == in_memory || logged == std::rotl(in_memory, 16);
}

}  // namespace

const Processor& arm() {
  static const Processor table{
      .name = "arm",
      .other_names = {"thumb"},
      .elf_machine = 40,
      .address_size = 4,
      .word_size = 4,
      .registers = arm_registers(),
      .stack_pointer = "sp",
      .link_register = "lr",
      .argument_registers = {"r0", "r1", "r2", "r3"},
      .decode = decode_arm,
      .is_same_instruction = is_same_arm_instruction,
      .system_calls = SystemCallConvention{.number = "r7",
                                           .arguments = {"r0", "r1", "r2", "r3", "r4", "r5"},
                                           .result = "r0",
                                           .stores_of = stores_of_arm_call},
  };
  return table;
}

}  // namespace limn::arch
