#pragma once

#include "arch/assembly.h"
#include "arch/processor.h"

// The operands of an x86-64 instruction, from LLVM's text in Intel's syntax.
namespace limn::arch {

constexpr uint16_t xmm_size = 16;

struct X86Operand {
  bool is_vector() const { return part && part->target->kind == Register::Kind::vector; }

  // At most one of these is set. None is for a register that traces lack, such as x87's.
  std::optional<RegisterOperand> part;  // A `ymm` register is its `xmm` register, with 32 bytes.
  std::optional<MemoryOperand> memory;  // Its size is 0 if the text states none.
  std::optional<int64_t> number;

  bool has_unknown_address = false;  // It is in memory, at an address that `memory` cannot express.
};

// Returns what a name such as `eax`, `ah`, `r8d` or `ymm1` stands for.
std::optional<RegisterOperand> x86_register_called(const Processor& processor,
                                                   std::string_view name);

// `next` is the address of the following instruction.
std::vector<X86Operand> parse_x86_operands(const Processor& processor, const Assembly& assembly,
                                           uint64_t next);

// Returns the bytes of a vector from `first` on, as an operand for each register that has some.
std::vector<RegisterOperand> x86_vector_parts(const Processor& processor,
                                              const RegisterOperand& whole, size_t first,
                                              size_t size);

}  // namespace limn::arch
