#pragma once

#include "arch/assembly.h"
#include "arch/processor.h"

// The operands of an AArch64 instruction, from its text.
namespace limn::arch {

constexpr uint16_t aarch64_vector_size = 16;

struct Aarch64Operand {
  bool is_address() const { return text.starts_with('['); }

  std::string_view text;  // It is a part of the assembly's.
  // A list in braces and an address may have several. Those of SVE and the system are left out.
  std::vector<RegisterOperand> registers;
};

std::vector<Aarch64Operand> parse_aarch64_operands(const Processor& processor,
                                                   const Assembly& assembly);

// Adds the reads, the writes and the operation. `disassembly` is null if the text is a log's.
void add_aarch64_registers(const Processor& processor, const Assembly& assembly,
                           std::span<const Aarch64Operand> operands, const Disassembly* disassembly,
                           Meaning& meaning);

}  // namespace limn::arch
