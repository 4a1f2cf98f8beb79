#include "trace/import/processor_votes.h"

#include <algorithm>

#include "arch/assembly.h"

namespace limn::trace {

// Other processors have some of the same names. MIPS and Alpha show themselves by their mnemonics.
void ProcessorVotes::add(std::string_view text) {
  const arch::Assembly assembly(text, {"c.", "c_"});
  const auto mentions = [&](arch::Words names) {
    return std::ranges::any_of(assembly.mentions, [&](const arch::Mention& each) {
      return std::ranges::find(names, each.name) != names.end();
    });
  };
  const auto vote = [&](Family family, arch::Words mnemonics, arch::Words names) {
    votes_[family] += assembly.is_one_of(mnemonics) && mentions(names) ? 1 : 0;
  };
  vote(riscv, {"addi", "auipc", "li", "mv", "jal", "lui", "sw", "sd"},
       {"ra", "gp", "a0", "a1", "a2", "a5", "t0", "t1"});
  vote(arm, {"mov", "movs", "movw", "ldr", "str", "push", "adds"},
       {"r0", "r1", "r2", "r3", "r4", "r5"});
  vote(aarch64, {"mov", "movz", "ldr", "str", "stp", "adrp"}, {"x0", "x1", "x29", "w0", "w1"});
  vote(x86, {"mov", "movq", "movl", "xor", "xorl", "push", "pushq"},
       {"rax", "rsp", "rbp", "rdi", "rdx"});
  votes_[riscv] -= votes_[riscv] != 0 && text.contains('$') ? 1 : 0;
  has_64_bit_riscv_ =
      has_64_bit_riscv_ || assembly.is_one_of({"ld", "sd", "ldsp", "sdsp", "addiw"});
  has_32_bit_riscv_ = has_32_bit_riscv_ || (assembly.is_one_of({"sw", "swsp"}) && mentions({"ra"}));
}

const arch::Processor& ProcessorVotes::winner(const arch::Processor& (*usual_riscv)()) const {
  const auto* most = std::ranges::max_element(votes_);
  if (*most == 0) {
    return arch::unknown();
  }
  switch (most - votes_.begin()) {
    case arm:
      return arch::arm();
    case aarch64:
      return arch::aarch64();
    case x86:
      return arch::x86_64();
    default:
      if (has_64_bit_riscv_ || has_32_bit_riscv_) {
        return has_64_bit_riscv_ ? arch::riscv64() : arch::riscv32();
      }
      return usual_riscv();
  }
}

}  // namespace limn::trace
