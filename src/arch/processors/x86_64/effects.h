#pragma once

#include "arch/assembly.h"
#include "arch/processor.h"

namespace limn::arch {

// Adds what an x86-64 instruction reads, writes, loads and stores, and its operation. The
// instruction has a disassembly, and the assembly is that one's text.
void add_x86_effects(const Processor& processor, const Instruction& instruction,
                     const Assembly& assembly, Meaning& meaning);

}  // namespace limn::arch
