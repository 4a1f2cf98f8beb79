#pragma once

#include "arch/processors/aarch64/operands.h"

namespace limn::arch {

// Adds an AArch64 instruction's loads and stores, and its write to a base register. The assembly is
// that of the disassembly.
void add_aarch64_accesses(const Assembly& assembly, std::span<const Aarch64Operand> operands,
                          const Disassembly& disassembly, Meaning& meaning);

}  // namespace limn::arch
