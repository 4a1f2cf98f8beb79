#include <sys/prctl.h>

#include "debug/linux/cpu.h"

asm(R"(
  .pushsection .text
  .balign 4
  .globl limn_detail_call_on_stack
  .hidden limn_detail_call_on_stack
  .type limn_detail_call_on_stack, %function
limn_detail_call_on_stack:
  .cfi_startproc
  hint #34
  stp x29, x30, [sp, -16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  mov sp, x2
  blr x1
  mov sp, x29
  ldp x29, x30, [sp], 16
  .cfi_def_cfa sp, 0
  .cfi_restore x29
  .cfi_restore x30
  ret
  .cfi_endproc
  .size limn_detail_call_on_stack, . - limn_detail_call_on_stack
  .popsection
)");

namespace limn::debug::cpu {

Frame interrupted_frame(const ucontext_t& context) {
  const mcontext_t& saved = context.uc_mcontext;
  Frame frame{.address = saved.pc, .is_interrupted = true};
  for (size_t number = 0; number < stack_pointer; ++number) {
    frame.registers.set(number, saved.regs[number]);
  }
  frame.registers.set(stack_pointer, saved.sp);
  return frame;
}

dwarf::FrameRules rules_on_entry() {
  return rules_of_empty_frame(0);
}

// Every compiler for this processor writes call-frame information unless it is told not to.
std::optional<dwarf::FrameRules> rules_from_code(const Frame& /*frame*/, Range /*code*/,
                                                 dwarf::Target& /*stack*/) {
  return std::nullopt;
}

namespace {

// 0, which is no instruction, if there is none.
uint32_t instruction_before(Address address, Range code) {
  return address % 4 == 0 && code.contains(address - 4) ? load<uint32_t>(address - 4) : 0;
}

}  // namespace

bool follows_call(Address address, Range code) {
  const bool is_bl = (instruction_before(address, code) & 0xfc000000) == 0x94000000;
  return is_bl || follows_indirect_call(address, code);
}

// That is `blr`, with its authenticating forms.
bool follows_indirect_call(Address address, Range code) {
  return (instruction_before(address, code) & 0xfefff000) == 0xd63f0000;
}

// VG is the SVE vector length in units of 8 bytes.
std::optional<uint64_t> constant_register(uint64_t number) {
  constexpr uint64_t vg = 46;
  const int answer = number == vg ? prctl(PR_SVE_GET_VL, 0, 0, 0, 0) : -1;
  return answer < 0 ? std::nullopt : std::optional<uint64_t>((answer & PR_SVE_VL_LEN_MASK) / 8);
}

}  // namespace limn::debug::cpu
