#include "debug/linux/cpu.h"
#include "debug/linux/x86_frame_search.h"

asm(R"(
  .pushsection .text
  .globl limn_detail_call_on_stack
  .hidden limn_detail_call_on_stack
  .type limn_detail_call_on_stack, @function
limn_detail_call_on_stack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
  .cfi_restore %rbp
  ret
  .cfi_endproc
  .size limn_detail_call_on_stack, . - limn_detail_call_on_stack
  .popsection
)");

namespace limn::debug::cpu {

Frame interrupted_frame(const ucontext_t& context) {
  constexpr auto by_dwarf_number = std::to_array<int>(
      {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8, REG_R9,
       REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP});
  const auto saved = [&](int index) {
    return load<uint64_t>(reinterpret_cast<Address>(&context.uc_mcontext.gregs[index]));
  };
  Frame frame{.address = saved(REG_RIP), .is_interrupted = true};
  for (size_t number = 0; number < by_dwarf_number.size(); ++number) {
    frame.registers.set(number, saved(by_dwarf_number[number]));
  }
  return frame;
}

dwarf::FrameRules rules_on_entry() {
  dwarf::FrameRules rules = rules_of_empty_frame(8);
  rules.row.registers[return_address] = {.kind = dwarf::Rule::Kind::saved_at_offset, .value = -8};
  return rules;
}

std::optional<dwarf::FrameRules> rules_from_code(const Frame& frame, Range code,
                                                 dwarf::Target& stack) {
  return x86::search_for_rules(frame, code, stack);
}

// Instructions cannot be read backwards here, so these only ask whether a call could end there.
namespace {

constexpr size_t direct_call_size = 5;

bool may_follow_direct_call(Address address, Range code) {
  constexpr uint8_t direct_call = 0xe8;
  return code.contains(address - direct_call_size) &&
         load<uint8_t>(address - direct_call_size) == direct_call;
}

bool may_follow_indirect_call(Address address, Range code) {
  constexpr uint8_t indirect_group = 0xff;
  constexpr uint8_t call_in_group = 2;
  constexpr size_t longest_call = 7;
  for (size_t size = 2; size <= longest_call && code.contains(address - size); ++size) {
    const unsigned member = load<uint8_t>(address - size + 1) >> 3 & 7;
    if (load<uint8_t>(address - size) == indirect_group && member == call_in_group) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool follows_call(Address address, Range code) {
  return may_follow_direct_call(address, code) || may_follow_indirect_call(address, code);
}

bool follows_indirect_call(Address address, Range code) {
  const bool is_direct = may_follow_direct_call(address, code) &&
                         code.contains(address + load<int32_t>(address - sizeof(int32_t)));
  return !is_direct && may_follow_indirect_call(address, code);
}

std::optional<uint64_t> constant_register(uint64_t /*number*/) {
  return std::nullopt;
}

}  // namespace limn::debug::cpu
