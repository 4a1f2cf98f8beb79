#include <sys/auxv.h>

#include "debug/linux/cpu.h"
#include "debug/linux/riscv_instruction.h"
#include "debug/linux/riscv_prologue.h"

asm(R"(
  .pushsection .text
  .balign 4
  .globl limn_detail_call_on_stack
  .hidden limn_detail_call_on_stack
  .type limn_detail_call_on_stack, @function
limn_detail_call_on_stack:
  .cfi_startproc
  addi sp, sp, -16
  .cfi_def_cfa_offset 16
  sd ra, 8(sp)
  sd s0, 0(sp)
  .cfi_offset ra, -8
  .cfi_offset s0, -16
  addi s0, sp, 16
  .cfi_def_cfa s0, 0
  mv sp, a2
  jalr a1
  addi sp, s0, -16
  .cfi_def_cfa sp, 16
  ld ra, 8(sp)
  ld s0, 0(sp)
  .cfi_restore ra
  .cfi_restore s0
  addi sp, sp, 16
  .cfi_def_cfa_offset 0
  ret
  .cfi_endproc
  .size limn_detail_call_on_stack, . - limn_detail_call_on_stack
  .popsection
)");

namespace limn::debug::cpu {
namespace {

Bytes bytes_of(Range code) {
  return {reinterpret_cast<const uint8_t*>(code.begin), code.size()};
}

}  // namespace

// The program counter is saved in the place of x0.
Frame interrupted_frame(const ucontext_t& context) {
  const auto& saved = context.uc_mcontext.__gregs;
  Frame frame{.address = saved[0], .is_interrupted = true};
  for (size_t number = 1; number < dwarf::Registers::count; ++number) {
    frame.registers.set(number, saved[number]);
  }
  return frame;
}

dwarf::FrameRules rules_on_entry() {
  return rules_of_empty_frame(0);
}

std::optional<dwarf::FrameRules> rules_from_code(const Frame& frame, Range code,
                                                 dwarf::Target& /*stack*/) {
  const size_t offset = frame.address - code.begin;
  const std::optional<dwarf::Row> row = frame.is_interrupted
                                            ? riscv::row_at_instruction(bytes_of(code), offset)
                                            : riscv::row_after_call(bytes_of(code), offset + 1);
  if (!row) {
    return std::nullopt;
  }
  dwarf::FrameRules rules = rules_on_entry();
  rules.row = *row;
  return rules;
}

bool follows_call(Address address, Range code) {
  return riscv::follows_call(bytes_of(code), address - code.begin);
}

// A direct call is `jal`, or for a far target `jalr` from the `ra` that `auipc` has just set.
bool follows_indirect_call(Address address, Range code) {
  const std::optional<size_t> place =
      riscv::previous_instruction(bytes_of(code), address - code.begin);
  const std::optional<riscv::Instruction> call =
      place ? riscv::decode(bytes_of(code), *place) : std::nullopt;
  return follows_call(address, code) && call && call->base != riscv::zero &&
         call->base != riscv::ra;
}

std::optional<uint64_t> constant_register(uint64_t number) {
  constexpr uint64_t vlenb = 4096 + 0xc22;
  constexpr uint64_t has_vectors = 1 << ('V' - 'A');
  if (number != vlenb || (getauxval(AT_HWCAP) & has_vectors) == 0) {
    return std::nullopt;
  }
  uint64_t length = 0;
  asm volatile("csrr %0, 0xc22" : "=r"(length));
  return length;
}

}  // namespace limn::debug::cpu
